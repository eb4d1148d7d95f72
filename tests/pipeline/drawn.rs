//! The quick matrix equals that of new JVMs, pair by pair, on drawn classes and suites that keep
//! state in every way we could think of. `SUITELAB_DRAWS=FIRST..END` tries other seeds.

use std::collections::HashMap;

use fastrand::Rng;

use crate::project::*;

/// What the subject's static state would be, by its name.
type State = HashMap<String, i32>;

struct Feature {
    /// Members of the subject, with `$` for the feature's number. One is `static int f$(int x)`.
    java: &'static str,
    /// What `f$` returns, and does to the state under this name.
    model: fn(&mut State, &str, i32) -> i32,
    /// A statement that puts its state back without reaching any mutant.
    reset: &'static str,
    /// An expression that reaches no mutant, and is true between calls.
    invariant: &'static str,
}

const fn feature(java: &'static str, model: fn(&mut State, &str, i32) -> i32) -> Feature {
    Feature {
        java,
        model,
        reset: "",
        invariant: "",
    }
}

fn doubles(_: &mut State, _: &str, x: i32) -> i32 {
    x * 2
}

fn sums(state: &mut State, name: &str, x: i32) -> i32 {
    let sum = state.entry(name.to_owned()).or_default();
    *sum += x;
    *sum
}

fn keeps_the_first(state: &mut State, name: &str, x: i32) -> i32 {
    *state.entry(name.to_owned()).or_insert(x * 2)
}

#[rustfmt::skip]
const FEATURES: [Feature; 22] = [
    feature("static int f$(int x) { int sum = 0; while (sum < x * 2) sum++; return sum; }", doubles),
    Feature { reset: "S.cached$ = 0;", ..feature("static int cached$; static int f$(int x) { if (cached$ == 0) cached$ = x * 2; return cached$; }", keeps_the_first) },
    feature("static final Map<Integer, Integer> M$ = new ConcurrentHashMap<>(); static int f$(int x) { return M$.computeIfAbsent(x, n -> n * 2); }", doubles),
    Feature { reset: "S.sum$ = 0;", ..feature("static int sum$; static int f$(int x) { sum$ += x; return sum$; }", sums) },
    feature("static class H$ { static final int TWO = next$(1); } static int next$(int n) { return n + 1; } static int f$(int x) { return H$.TWO * x; }", doubles),
    Feature { reset: "S.T$.remove();", ..feature("static final ThreadLocal<int[]> T$ = ThreadLocal.withInitial(() -> new int[1]); static int f$(int x) { return T$.get()[0] += x; }", sums) },
    feature("static int f$(int x) throws Exception { ExecutorService pool = Executors.newSingleThreadExecutor(); try { return pool.submit(() -> x * 2).get(); } finally { pool.shutdown(); } }", doubles),
    feature("static int f$(int x) throws Exception { return Executors.newFixedThreadPool(1).submit(() -> x * 2).get(); }", doubles),
    feature("static final ExecutorService POOL$ = Executors.newSingleThreadExecutor(); static int f$(int x) throws Exception { return POOL$.submit(() -> x * 2).get(); }", doubles),
    feature("static ExecutorService pool$; static final ThreadLocal<int[]> T$ = ThreadLocal.withInitial(() -> new int[1]); static int f$(int x) throws Exception { if (pool$ == null) pool$ = Executors.newFixedThreadPool(1); return pool$.submit(() -> T$.get()[0] += x).get(); }", sums),
    feature("static int f$(int x) { return java.util.stream.IntStream.range(0, 2).parallel().map(n -> x).sum(); }", doubles),
    Feature { reset: "System.clearProperty(\"p$\");", ..feature("static int f$(int x) { System.setProperty(\"p$\", String.valueOf(Integer.getInteger(\"p$\", 0) + x)); return Integer.getInteger(\"p$\"); }", sums) },
    feature("static int f$(int x) { java.security.Security.setProperty(\"s$\", String.valueOf(x * 2)); return Integer.parseInt(java.security.Security.getProperty(\"s$\")); }", doubles),
    Feature { reset: "S.Box$.ONE.sum = 0;", ..feature("static class Box$ { static final Box$ ONE = new Box$(); int sum; void add(int x) { sum += x; } } static int f$(int x) { Box$.ONE.add(x); return Box$.ONE.sum; }", sums) },
    feature("enum E$ { ONE; int sum; } static int f$(int x) { return E$.valueOf(\"ONE\").sum += x; }", sums),
    feature("static void save$(Path file, int x) throws Exception { Files.write(file, new byte[x * 2]); } static int f$(int x) throws Exception { Path file = Paths.get(System.getProperty(\"java.io.tmpdir\"), \"f$\"); save$(file, x); return (int) Files.size(file); }", doubles),
    Feature { invariant: "Locale.getDefault().getLanguage().equals(\"en\")", ..feature("static int f$(int x) { Locale usual = Locale.getDefault(); Locale.setDefault(Locale.GERMANY); int two = String.format(\"%.1f\", 0.5).indexOf(','); Locale.setDefault(usual); return x << two; }", doubles) },
    Feature { invariant: "!S.busy$", ..feature("static boolean busy$; static void done$() { busy$ = false; } static int f$(int x) { busy$ = true; done$(); return x * 2; }", doubles) },
    feature("static final List<Integer> ALL$ = new ArrayList<>(); static void register$(int n) { ALL$.add(n); } static class Plugin$ { static { register$(2); } static int one = 1; } static int f$(int x) { return Plugin$.one == 1 ? ALL$.get(0) * x : 0; }", doubles),
    feature("static int base$ = 2; static class Late$ { static final int BASE = base$; } static int f$(int x) { base$ = x * 2; return Late$.BASE; }", keeps_the_first),
    feature("static final ClassValue<Integer> TWO$ = new ClassValue<Integer>() { protected Integer computeValue(Class<?> type) { return type.getName().length() - 1; } }; static int f$(int x) { return TWO$.get(S.class) * x; }", doubles),
    feature("static void open$(CountDownLatch gate) { gate.countDown(); } static int f$(int x) throws Exception { CountDownLatch gate = new CountDownLatch(1); new Thread(() -> open$(gate)).start(); gate.await(); return x << 1; }", doubles),
];

struct Draw {
    rng: Rng,
    features: Vec<&'static Feature>,
    is_jupiter: bool,
}

impl Draw {
    fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        Self {
            features: rng.choose_multiple(&FEATURES, 3),
            is_jupiter: seed % 4 == 1,
            rng,
        }
    }

    fn subject(&self) -> String {
        let members = self.features.iter().enumerate();
        let members = members.map(|(number, feature)| numbered(feature.java, number) + "\n");
        format!(
            "package p; import java.nio.file.*; import java.util.*; import java.util.concurrent.*;\n\
             public class S {{\n{}}}",
            String::from_iter(members)
        )
    }

    /// Its tests pass in the order of their names.
    fn test_class(&mut self, name: &str) -> String {
        let (header, test, before_each, before_all) = if self.is_jupiter {
            (JUPITER, "@Test", "@BeforeEach", "@BeforeAll")
        } else {
            (
                JUNIT_4,
                "@Test public",
                "@Before public",
                "@BeforeClass public",
            )
        };
        let mut state = State::new();
        let reset_one = self.rng.usize(..self.features.len());
        let reset = numbered(self.features[reset_one].reset, reset_one);
        let fixture = self.rng.usize(..6);
        let mut members = match (fixture, self.is_jupiter) {
            (0, _) => format!("{before_each} void reset() {{ {reset} }}"),
            (1, false) => format!(
                "@Rule public TestRule reset = new ExternalResource() {{ protected void before() {{ {reset} }} }};"
            ),
            (1, true) => {
                format!("@RegisterExtension BeforeEachCallback reset = context -> {{ {reset} }};")
            }
            (2, _) => format!(
                "{before_all} static void open() throws Exception {{ {} }}",
                self.statement(&mut state)
            ),
            _ => String::new(),
        };
        for number in 0..self.rng.usize(3..7) {
            if fixture < 2 && !reset.is_empty() {
                state.remove(&reset_one.to_string());
            }
            let statements = (0..self.rng.usize(1..3)).map(|_| self.statement(&mut state));
            let body = String::from_iter(statements);
            members += &if self.is_jupiter && self.rng.bool() {
                format!(
                    "\n@ParameterizedTest @ValueSource(ints = 1) void t{number}(int row) throws Exception {{ {body} }}"
                )
            } else {
                format!("\n{test} void t{number}() throws Exception {{ {body} }}")
            };
        }
        format!("package p; import java.util.*; {header} public class {name} {{\n{members}\n}}")
    }

    fn statement(&mut self, state: &mut State) -> String {
        let number = self.rng.usize(..self.features.len());
        let feature = self.features[number];
        let name = number.to_string();
        let kind = self.rng.usize(..6);
        if kind < 2 && !feature.reset.is_empty() {
            state.remove(&name);
            return numbered(feature.reset, number);
        }
        if kind < 2 && !feature.invariant.is_empty() {
            return format!("assertTrue({});", numbered(feature.invariant, number));
        }
        let x = self.rng.i32(1..5);
        let value = (feature.model)(state, &name, x);
        match kind {
            2 => format!("S.f{number}({x});"),
            3 => format!("assertTrue(S.f{number}({x}) > 0);"),
            _ => format!("assertEquals({value}, S.f{number}({x}));"),
        }
    }
}

const JUNIT_4: &str = "import static org.junit.Assert.*; import org.junit.*; import org.junit.rules.*;\n\
    @FixMethodOrder(org.junit.runners.MethodSorters.NAME_ASCENDING)";
const JUPITER: &str = "import static org.junit.jupiter.api.Assertions.*; import org.junit.jupiter.api.*;\n\
    import org.junit.jupiter.api.extension.*; import org.junit.jupiter.params.*; import org.junit.jupiter.params.provider.*;\n\
    @TestMethodOrder(MethodOrderer.MethodName.class)";

fn numbered(java: &str, number: usize) -> String {
    java.replace('$', &number.to_string())
}

#[test]
fn the_quick_matrix_equals_that_of_new_jvms() {
    let seeds = std::env::var("SUITELAB_DRAWS").unwrap_or("0..3".into());
    let (first, end) = seeds.split_once("..").unwrap();
    let mut differing = Vec::new();
    let mut kills = 0;
    for seed in first.parse().unwrap()..end.parse().unwrap() {
        let mut draw = Draw::new(seed);
        let project = Project::new("");
        let mut sources = draw.subject();
        project.write("main/p/S.java", &sources);
        for name in ["ATest", "BTest"]
            .iter()
            .take(1 + usize::from(seed % 4 == 2))
        {
            let class = draw.test_class(name);
            project.write(format!("test/p/{name}.java"), &class);
            sources += &class;
        }
        let classes = project.classes_of("main", "p.S");
        let [quick, slow] = ["", " --fresh-jvms"].map(|way| {
            let command =
                format!("mutate test --classpath {classes} --matrix --format csv --jobs 1{way}");
            column(
                &project.suitelab(&command).expect(0).rows(),
                "mutant line mutator test outcome",
            )
        });
        kills += slow.iter().filter(|pair| pair.ends_with("killed")).count();
        if quick != slow {
            let only = |some: &[String], others: &[String]| {
                Vec::from_iter(some.iter().filter(|it| !others.contains(it)).cloned())
            };
            println!(
                "seed {seed}: quick {:?}, slow {:?}\n{sources}",
                only(&quick, &slow),
                only(&slow, &quick)
            );
            differing.push(seed);
        }
    }
    println!("{kills} kills were compared");
    assert!(kills > 0 && differing.is_empty(), "{differing:?}");
}
