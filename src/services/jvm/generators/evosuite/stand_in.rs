//! A scaffolding for a suite that was published without its own. It switches on EvoSuite's fakes of
//! time, chance, files and the network, as the lost one did. Of the subject's classes it can name
//! only the one under test, so it resets the static state of no other.

use crate::{base::terminal, java::Suite, services::jvm::java_file::JavaFile};

const MEMBERS: &str = r#"
    private static final String SUBJECT = "{subject}";
    private static final ClassLoader LOADER = {scaffolding}.class.getClassLoader();

    @org.junit.Rule
    public final org.junit.rules.TestRule fakeNetwork = new org.evosuite.runtime.vnet.NonFunctionalRequirementRule();

    @org.junit.BeforeClass
    public static void startFakes() {
        org.evosuite.runtime.RuntimeSettings.className = SUBJECT;
        org.evosuite.runtime.RuntimeSettings.maxNumberOfThreads = 100;
        org.evosuite.runtime.RuntimeSettings.maxNumberOfIterationsPerLoop = 10000;
        org.evosuite.runtime.RuntimeSettings.mockSystemIn = true;
        org.evosuite.runtime.classhandling.JDKClassResetter.init();
        ClassStateSupport.initializeClasses(LOADER, SUBJECT);
    }

    @org.junit.Before
    public void enterFakes() {
        org.evosuite.runtime.Runtime.getInstance().resetRuntime();
        InstrumentingAgent.activate();
    }

    @org.junit.After
    public void leaveFakes() {
        org.evosuite.runtime.classhandling.JDKClassResetter.reset();
        org.evosuite.runtime.classhandling.ClassResetter.getInstance().setClassLoader(LOADER);
        ClassStateSupport.resetClasses(SUBJECT);
        InstrumentingAgent.deactivate();
    }
"#;

/// `None` for a suite that extends no scaffolding.
pub fn stand_in_scaffolding(suite: &Suite, class_under_test: &str) -> Option<JavaFile> {
    let class = suite.scaffolding_class()?;
    terminal::warn(format!(
        "there is no {class}.java beside its suite, which runs on a standard scaffolding"
    ));
    let package = match suite.source.package() {
        "" => String::new(),
        package => format!("package {package};\n"),
    };
    let members = MEMBERS
        .replace("{scaffolding}", class)
        .replace("{subject}", class_under_test);
    Some(JavaFile {
        name: format!("{class}.java"),
        text: format!(
            "{package}\
             import org.evosuite.runtime.agent.InstrumentingAgent;\n\
             import org.evosuite.runtime.classhandling.ClassStateSupport;\n\n\
             /** Written by suitelab in place of the suite's own. */\n\
             public class {class} {{{members}}}\n"
        ),
    })
}
