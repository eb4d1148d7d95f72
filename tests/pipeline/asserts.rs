//! Mining pairs, training and scoring models, and suggestions that are checked by running them.

use crate::project::*;

const TINY: &str = "--embedding 16 --hidden 16 --vocabulary 40 --batch 8 --rate 0.02";

/// A class with many properties, and a test for each, of two kinds.
fn with_pairs(experiment: &str) -> Project {
    let project = Project::new(experiment);
    let all = |each: fn(usize) -> String| (0..120).map(each).collect::<String>();
    let members =
        all(|n| format!("int get{n}() {{ return f{n}; }} void set{n}(int v) {{ f{n} = v; }}\n"));
    project.write(
        "code/Bean.java",
        format!("package p; class Bean {{ {members} }}"),
    );
    let tests = all(|n| match n % 2 {
        0 => format!(
            "@Test public void t{n}() {{ b{n}.set{n}({n}00); assertEquals({n}00, b{n}.get{n}()); }}\n"
        ),
        _ => format!("@Test public void t{n}() {{ Object o{n} = make(); assertNotNull(o{n}); }}\n"),
    });
    let two = "@Test public void two() { assertTrue(a); assertTrue(b); }";
    project.write(
        "code/BeanTest.java",
        format!("package p; import static org.junit.Assert.*; class BeanTest {{ {tests} {two} }}"),
    );
    let mined = project
        .suitelab("asserts mine code --out pairs --vocabulary 40 --format csv")
        .expect(0)
        .rows();
    assert_eq!(
        column(&mined, "tests not_one_assertion pairs"),
        ["121 1 120"]
    );
    project
}

fn perfect(project: &Project, models: &str) -> Vec<u32> {
    let scored = project.suitelab(&format!(
        "asserts eval --train pairs/train --test pairs/test {models} --format csv"
    ));
    scored
        .expect(0)
        .rows()
        .iter()
        .map(|row| row["perfect"].parse().unwrap())
        .collect()
}

#[test]
fn mined_pairs_are_split_and_their_abstraction_can_be_undone() {
    let project = with_pairs("");
    let lines = |file: &str| {
        project
            .read(&format!("pairs/{file}.txt"))
            .lines()
            .map(String::from)
            .collect::<Vec<_>>()
    };
    assert_eq!(
        ["train", "validation", "test"].map(|part| lines(&format!("{part}/assertLines")).len()),
        [96, 12, 12]
    );
    let restore = |(line, ids): (&String, &String)| {
        let ids: Vec<_> = ids.split(' ').collect();
        let raw = |word| {
            ids.chunks(2)
                .find(|pair| pair[0] == word)
                .map_or(word, |pair| pair[1])
        };
        line.split(' ').map(raw).collect::<Vec<_>>().join(" ")
    };
    for file in ["testMethods", "assertLines"] {
        let hidden = lines(&format!("abstract/train/{file}"));
        let raw = lines(&format!("train/{file}"));
        let ids = lines("abstract/train/ids");
        assert!(hidden.iter().any(|line| !raw.contains(line)));
        let restored: Vec<_> = hidden.iter().zip(&ids).map(restore).collect();
        assert!(
            restored.iter().all(|line| raw.contains(line)),
            "{restored:?}"
        );
    }
    // These tests differ in little but their names, so most are duplicates once abstracted.
    let abstract_inputs =
        ["train", "validation", "test"].map(|part| lines(&format!("abstract/{part}/testMethods")));
    let mut distinct = abstract_inputs.concat();
    distinct.sort();
    distinct.dedup();
    assert_eq!(distinct.len(), abstract_inputs.concat().len());
    assert!((3..96).contains(&distinct.len()), "{distinct:?}");
}

#[test]
fn every_model_that_learns_writes_names_that_it_has_never_seen() {
    let project = with_pairs("");
    assert_eq!(
        perfect(&project, "--model frequency,retrieval,adapted,ranker"),
        [0, 0, 12, 12]
    );
    for model in ["atlas-abstract", "atlas-raw"] {
        project
            .suitelab(&format!(
                "asserts train --train pairs/train --model {model} --out {model} {TINY}"
            ))
            .expect(0);
        let found = perfect(&project, &format!("--model {model}"))[0];
        assert!(found >= 9, "{model}: {found} of 12");
    }
}

#[test]
fn training_goes_on_from_its_checkpoint_as_if_it_had_never_stopped() {
    let project = with_pairs("");
    let train = |rest: &str| {
        project.suitelab(&format!(
            "asserts train --train pairs/train --model atlas-raw {TINY} {rest}"
        ))
    };
    train("--out whole --epochs 3").expect(0);
    train("--out parts --epochs 1").expect(0);
    let resumed = train("--out parts --epochs 3").expect(0).err;
    assert!(
        resumed.contains("pass 2") && !resumed.contains("pass 1:"),
        "{resumed}"
    );
    let weights =
        |folder: &str| std::fs::read(project.path(folder).join("model.safetensors")).unwrap();
    assert!(weights("whole") == weights("parts"));
    assert!(
        train("--out parts --seed 2")
            .expect(2)
            .err
            .contains("is of other pairs or settings")
    );
}

#[test]
fn a_study_writes_its_tables_and_scores_only_what_is_missing() {
    let study = "study: assertions\ntrain: pairs/train\ntest: pairs/test\nmodels: [retrieval, adapted]\nbeams: [5]\n";
    let project = with_pairs(study);
    assert!(
        project
            .suitelab("run e.yaml --only model=adapted")
            .expect(0)
            .err
            .contains("retrieval is pending")
    );
    let first = project.rows("tables/table1.csv");
    project.suitelab("run e.yaml").expect(0);
    let all = project.rows("tables/table1.csv");
    assert_eq!(
        column(&all, "model beam perfect"),
        [
            "retrieval 1 0",
            "retrieval 5 0",
            "adapted 1 12",
            "adapted 5 12"
        ]
    );
    assert_eq!(all[2..], first);
    assert_eq!(
        column(
            &project.rows("tables/overlap.csv"),
            "both only_first only_second neither"
        ),
        ["0 0 12 0"]
    );
    assert_eq!(project.rows("sample/sample.csv").len(), 12);
    assert!(
        project
            .read("results/e/sample/rate.html")
            .contains("assertNotNull")
    );

    assert_eq!(
        column(&project.rows("tables/distinct.csv"), "model").len(),
        2
    );

    let rated = "evaluator,task,verdict\nann,1,equivalent\nann,2,Wrong\nann,3,\nbo,1,meaningful\nbo,2,wrong\n";
    project.write("results/e/sample/returned/ratings.csv", rated);
    project.suitelab("report e.yaml").expect(0);
    let imperfect = project.rows("tables/imperfect.csv");
    assert_eq!(
        values(
            &imperfect[4],
            "bleu tasks unrated ratings equivalent meaningful wrong share_of_use"
        ),
        "all 12 10 4 1 1 2 0.5"
    );
    let sample = project.read("results/e/sample/sample.csv");
    project.write("e.yaml", format!("{study}seed: 2"));
    project.suitelab("run e.yaml").expect(0);
    assert_eq!(
        project.read("results/e/sample/sample.csv"),
        sample,
        "its ratings need it"
    );

    project.write("e.yaml", study.replace("pairs/test", "pairs/validation"));
    project
        .suitelab("run e.yaml --only model=adapted")
        .expect(0);
    assert_eq!(
        column(&project.rows("tables/table1.csv"), "model"),
        ["adapted", "adapted"]
    );
}

const WEAK: &str = r#"    @Test public void adds() {
        Till till = new Till();
        till.add(3);
        till.total();
    }
    @Test public void hasCoins() {
        int coin = new Till().smallestCoin();
    }
    @Test public void readsTheClock() {
        long now = System.nanoTime();
    }"#;

#[test]
fn suggestions_are_guesses_without_a_class_path_and_are_run_with_one() {
    let project = Project::new("");
    project.write("TillTest.java", suite_with(WEAK));
    let suggest = |rest: &str| {
        project.suitelab(&format!(
            "asserts suggest TillTest.java --format csv {rest}"
        ))
    };
    let guessed = suggest("--test hasCoins").expect(0);
    assert!(guessed.err.contains("nothing was compiled or run"));
    assert!(
        guessed
            .rows()
            .iter()
            .any(|row| row["assertion"].contains("coin") && row["new_kills"].is_empty())
    );
    assert!(
        suggest("--test hascoin")
            .expect(2)
            .err
            .contains("did you mean `hasCoins`?")
    );

    let checked = suggest(&format!(
        "--top 1 --classpath {} --class shop.Till",
        project.shop_classes()
    ))
    .expect(0)
    .rows();
    assert_eq!(
        column(&checked, "test new_kills assertion"),
        [
            "adds 2 assertEquals(3, till.total());",
            "hasCoins 1 assertEquals(1, coin);"
        ]
    );

    let strong = "@Test public void t() { Till till = new Till(); int total = till.total(); assertEquals( 0, total ); }";
    project.write("TillTest.java", suite_with(strong));
    let more = suggest(&format!(
        "--top 9 --classpath {} --class shop.Till",
        project.shop_classes()
    ))
    .expect(0)
    .rows();
    assert!(
        !more.is_empty()
            && more
                .iter()
                .all(|row| row["assertion"] != "assertEquals(0, total);"),
        "{more:?}"
    );
}

#[test]
fn a_strengthened_suite_passes_and_kills_more() {
    let project = Project::new("");
    project.write("TillTest.java", suite_with(WEAK).replace('\n', "\r\n"));
    let class_path = format!("--classpath {} --class shop.Till", project.shop_classes());
    let done = project
        .suitelab(&format!(
            "asserts strengthen TillTest.java --out strong {class_path}"
        ))
        .expect(0);
    assert!(
        done.err
            .contains("2 assertions added; it kills 4 of 6 mutants, where it killed 1"),
        "{}",
        done.err
    );
    let strong = project.read("strong/TillTest.java");
    assert!(
        strong.contains("assertEquals(1, coin);") && !strong.contains(", now)"),
        "{strong}"
    );
    project
        .suitelab(&format!(
            "verify TillTest.java strong/TillTest.java {class_path}"
        ))
        .expect(0);
    assert!(
        project
            .suitelab(&format!(
                "asserts strengthen TillTest.java --out . {class_path}"
            ))
            .expect(2)
            .err
            .contains("overwrite")
    );
}

#[test]
fn the_approach_wins_back_what_stripping_lost() {
    let project = Project::new(&format!(
        "{TILL}{IMPORTED}approaches: [{{strengthen: {{strip: true}}}}]"
    ));
    let throws = "@Test public void a() { Till till = new Till(); int before = till.total();\n\
                  try { till.add(-1); fail(); } catch (IllegalArgumentException e) { } }\n";
    project.write(
        "suites/TillTest.java",
        SUITE.replace("    @Test\n", &format!("{throws}    @Test\n")),
    );
    let records = project.run();
    assert_eq!(
        values(
            &records[1],
            "status verdict assertions_added kills_removed kills_won_back"
        ),
        "ok preserved 2 2 2"
    );
    assert!(project.holds(
        "results/e/suites",
        "fail(\"Expecting exception: IllegalArgumentException\");"
    ));
}

#[test]
fn no_assertion_holds_only_today_or_on_this_machine() {
    let local = [
        "java.time.LocalDate.now().toString()",
        "String.valueOf(java.util.Calendar.getInstance().get(java.util.Calendar.YEAR))",
        "new java.text.SimpleDateFormat(\"MM\").format(new java.util.Date())",
        "String.valueOf(System.currentTimeMillis() / 86400000L)",
        "java.util.TimeZone.getDefault().getID()",
        "String.format(\"%.1f\", 1.5)",
        "System.getProperty(\"user.name\")",
        "System.getProperty(\"user.home\")",
        "System.getenv(\"HOME\")",
        "new java.io.File(\"a\").getAbsolutePath()",
        "Desk.class.getResource(\"Desk.class\").getPath()",
        "java.net.InetAddress.getLocalHost().getHostName()",
    ];
    let getter = |(number, value)| {
        format!("public String getLocal{number}() throws Exception {{ return {value}; }}\n")
    };
    let getters: String = local.iter().enumerate().map(getter).collect();
    for jdk in ["8", "17"] {
        let project = Project::new("");
        project.write(
            "shop/src/shop/Desk.java",
            format!("package shop; public class Desk {{ {getters} public String getName() {{ return \"desk\"; }} }}"),
        );
        project.write("DeskTest.java", "package shop; public class DeskTest { @org.junit.Test public void a() throws Exception { Desk desk = new Desk(); } }");
        let options = format!(
            "--classpath {} --jdk {jdk} --top 50",
            project.shop_classes()
        );
        let suggested = project
            .suitelab(&format!("asserts suggest DeskTest.java {options}"))
            .expect(0)
            .out;
        assert!(
            suggested.contains("getName()") && !suggested.contains("getLocal"),
            "{suggested}"
        );
    }
}
