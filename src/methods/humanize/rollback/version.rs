//! One rendering of all plans. In plain JUnit, the tests that need EvoSuite's runner get a second
//! file.

use crate::{
    java::{Node, Source},
    methods::humanize::{Context, Plain, Plan, Style, junit5, layout::Rendered, render},
    services::jvm::{check::JavaFile, companions::Companions},
};

pub struct Version {
    pub main: Rendered,
    pub second: Option<SecondFile>,
}

pub struct SecondFile {
    pub rendered: Rendered,
    pub class: String,
    /// The class of its scaffolding, before and after.
    scaffolding: [String; 2],
}

impl Version {
    /// An error says why the suite cannot be in the plain JUnit that the style asks for.
    pub fn of(context: &Context, plans: &[Plan]) -> Result<Self, String> {
        let Some(junit) = context.style.plain else {
            return Ok(Self {
                main: render(context, plans),
                second: None,
            });
        };
        if plans.iter().all(|plan| plan.keeps_runner) {
            return Err("all its tests need EvoSuite's mocks, fakes or virtual files".into());
        }
        let mut main = render(context, &only(plans, |plan| !plan.keeps_runner));
        if main.text.contains("import org.evosuite") {
            return Err("its fields or fixtures use EvoSuite's mocks or virtual files".into());
        }
        if junit == Plain::Junit5 {
            main = junit5::translate(main)
                .map_err(|why| format!("it cannot move to JUnit 5: {why}"))?;
        }
        let is_split = plans.iter().any(|plan| plan.keeps_runner);
        let second = is_split
            .then(|| SecondFile::of(context, plans))
            .transpose()?;
        Ok(Self { main, second })
    }

    /// The new name of each test.
    pub fn names(&self, plans: &[Plan]) -> Vec<String> {
        let name = |(index, plan): (usize, &Plan)| match &self.second {
            Some(second) if plan.keeps_runner => second.rendered.names[index].clone(),
            _ => self.main.names[index].clone(),
        };
        plans.iter().enumerate().map(name).collect()
    }

    /// The tests that stand on a line of one of its files.
    pub fn tests_at(&self, file: &str, line: usize) -> &[usize] {
        match &self.second {
            Some(second) if file == format!("{}.java", second.class) => {
                second.rendered.tests_at(line)
            }
            _ => self.main.tests_at(line),
        }
    }

    /// The old companions, and the second file with its own copy of the old `scaffolding`.
    pub fn companions(&self, old: &Companions, scaffolding: Option<&JavaFile>) -> Companions {
        let mut companions = old.clone();
        if let Some(second) = &self.second {
            let [old_class, new_class] = &second.scaffolding;
            companions.suites.push(JavaFile {
                name: format!("{}.java", second.class),
                text: second.rendered.text.clone(),
            });
            companions.helpers.extend(scaffolding.map(|file| JavaFile {
                name: format!("{new_class}.java"),
                text: file.text.replace(old_class, new_class),
            }));
        }
        companions
    }
}

impl SecondFile {
    fn of(context: &Context, plans: &[Plan]) -> Result<Self, String> {
        let with_runner = Context {
            style: &Style {
                plain: None,
                ..context.style.clone()
            },
            ..*context
        };
        let rendered = render(&with_runner, &only(plans, |plan| plan.keeps_runner));
        let old_class = context.suite.main_class().map_or("", Node::name);
        let old_scaffolding = context.suite.scaffolding_class().unwrap_or_default();
        let class = format!("{}_Runtime_ESTest", old_class.trim_end_matches("_ESTest"));
        // EvoSuite's runner knows a scaffolding by a name that starts with its suite's.
        let scaffolding = format!("{class}_scaffolding");
        let source = Source::parse_valid(&rendered.text).map_err(|why| why.to_string())?;
        let renamed = |token: Node| match token.text() {
            name if name == old_class => Some((token.range(), class.clone())),
            name if name == old_scaffolding => Some((token.range(), scaffolding.clone())),
            _ => None,
        };
        let edits = source.root().tokens().filter_map(renamed).collect();
        Ok(Self {
            rendered: rendered.edited(edits),
            class,
            scaffolding: [old_scaffolding.to_owned(), scaffolding],
        })
    }
}

fn only(plans: &[Plan], is_wanted: impl Fn(&Plan) -> bool) -> Vec<Plan> {
    let marked = |plan: &Plan| Plan {
        is_left_out: !is_wanted(plan),
        ..plan.clone()
    };
    plans.iter().map(marked).collect()
}
