//! `init`, the schema and completions.

use serde_json::{Value, json};

use crate::project::*;

#[test]
fn init_writes_an_experiment_that_plans_and_never_overwrites_it() {
    let project = Project::new("");
    project.suitelab("init new").expect(0);
    let planned = project
        .suitelab("run new/experiment.yaml --dry-run --format csv")
        .expect(0)
        .rows();
    assert_eq!(planned.len(), 3);
    project.write("new/experiment.yaml", "mine");
    assert!(
        project
            .suitelab("init new")
            .expect(2)
            .err
            .contains("exists already")
    );
    assert_eq!(project.read("new/experiment.yaml"), "mine");
}

#[test]
fn init_picks_classes_from_the_modules_of_a_maven_project() {
    let project = Project::new("");
    for folder in ["app", "app/core: #1", "app/src/it/demo"] {
        project.write(format!("{folder}/pom.xml"), "<project/>");
    }
    project.write(
        "app/src/it/demo/src/main/java/Demo.java",
        "public class Demo { public void a() {} }",
    );
    project.write(
        "app/src/main/java/Base.java",
        "public abstract class Base { public void a() {} }",
    );
    assert!(
        project
            .suitelab("init app")
            .expect(2)
            .err
            .contains("no public class")
    );
    project.write(
        "app/core: #1/src/main/java/shop/Till.java",
        project.read("shop/src/shop/Till.java"),
    );
    project.suitelab("init app").expect(0);
    let written: Value = serde_yaml::from_str(&project.read("app/experiment.yaml")).unwrap();
    assert_eq!(
        written["subjects"],
        json!([{"project": "core: #1", "classes": ["shop.Till"]}])
    );

    project.write("flat/pom.xml", "<project/>");
    for class in ["AnException", "B", "C", "D"] {
        project.write(
            format!("flat/src/main/java/{class}.java"),
            format!("public class {class} {{ public void a() {{}} }}"),
        );
    }
    project.suitelab("init flat").expect(0);
    let written: Value = serde_yaml::from_str(&project.read("flat/experiment.yaml")).unwrap();
    assert_eq!(written["subjects"][0]["classes"], json!(["B", "C", "D"]));
}

#[test]
fn the_schema_and_the_completions_follow_the_program() {
    let project = Project::new("");
    let schema: Value = serde_json::from_str(&project.suitelab("schema").expect(0).out).unwrap();
    let matrix = &schema["else"];
    let approaches = &schema["else"]["properties"]["approaches"]["items"]["anyOf"];
    assert_eq!(
        (&matrix["required"], &matrix["additionalProperties"]),
        (&json!(["subjects"]), &json!(false))
    );
    assert_eq!(
        approaches[1]["properties"]["command"]["required"],
        json!(["name", "run"])
    );
    assert!(
        project
            .suitelab("completions bash")
            .expect(0)
            .out
            .contains("--dry-run")
    );
}
