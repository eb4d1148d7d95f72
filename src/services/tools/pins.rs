//! Every version and checksum that suitelab downloads. A new platform needs only rows here.

use anyhow::{Result, bail};

/// A file name and its SHA-256.
pub type PinnedFile = (&'static str, &'static str);

/// A program from conda-forge.
pub struct Program {
    pub folder: &'static str,
    /// The packages for each platform, by conda's name for it. Those of `noarch` run on any.
    builds: &'static [(&'static str, &'static [PinnedFile])],
}

pub struct Jdk {
    pub release: u32,
    pub version: &'static str,
    /// Where `JAVA_HOME` is within the program's folder.
    pub home: &'static str,
    pub program: Program,
}

pub struct Gradle {
    /// Major and minor.
    pub version: (u32, u32),
    pub program: Program,
}

/// A jar that Maven fetches.
pub struct Jar {
    pub artifact: &'static str,
    pub file: &'static str,
    pub sha256: &'static str,
}

/// A chat model on the Hugging Face hub that uses the ChatML template.
pub struct HubModel {
    pub repository: &'static str,
    pub revision: &'static str,
    pub download_size: &'static str,
    pub family: &'static ModelFamily,
    pub files: &'static [PinnedFile],
}

/// What the models of one generation have in common.
pub struct ModelFamily {
    /// Ollama's name for the way in which they split text before they look up its tokens.
    pub pre_tokenizer: &'static str,
    /// What stands before the first message.
    pub prompt_start: &'static str,
    /// What stands before the model's answer.
    pub answer_start: &'static str,
}

impl Program {
    pub fn packages(&self) -> Result<(&'static str, &'static [PinnedFile])> {
        let os = std::env::consts::OS;
        let architecture = std::env::consts::ARCH;
        let subdir = match (os, architecture) {
            ("linux", "x86_64") => "linux-64",
            ("linux", "aarch64") => "linux-aarch64",
            ("macos", "x86_64") => "osx-64",
            ("macos", "aarch64") => "osx-arm64",
            _ => "",
        };
        let fits = |name: &str| name == subdir || name == "noarch";
        match self.builds.iter().find(|(name, _)| fits(name)) {
            Some(build) => Ok(*build),
            None => {
                bail!("no build is pinned for {os} on {architecture}\nhint: use Linux on x86_64")
            }
        }
    }
}

const LIBSTDCXX: PinnedFile = (
    "libstdcxx-16.2.0-h934c35e_7.conda",
    "fa7018298629fc429971fffd6ecba3d27a7b02e4e890d6a93ea01ffebe8cb745",
);
const LIBGCC: PinnedFile = (
    "libgcc-16.2.0-ha9f2e26_7.conda",
    "e031634c3a928f9594eba868bc46ef5230d6571a364a0c63215b06c4563bfcea",
);
const LIBZLIB: PinnedFile = (
    "libzlib-1.3.2-h25fd6f3_3.conda",
    "eb8a0db0aa570124f7d2a93d7c7f596e3390df5e047818d873baad32985fc736",
);

/// A JDK from 11 on, with the libraries that it links to. Most are for AWT's fonts and images.
macro_rules! with_jdk_libraries {
    ($jdk:expr) => {
        &[
            $jdk,
            LIBSTDCXX,
            LIBGCC,
            LIBZLIB,
            (
                "graphite2-1.3.15-h54a6638_1.conda",
                "7fa3b6a9c081fa3e545573152a788d061a0a0ba57df7251cc0f4f75225fc93e7",
            ),
            (
                "lcms2-2.19.1-h9073bf1_3.conda",
                "03e675b9adaf235aab880e4133c72f4830e87bc7da2df59d6194771612239b22",
            ),
            (
                "libfreetype6-2.14.3-h5e6c136_2.conda",
                "ec607dd5445dd17ff6bf8b7fe6832e5504c226dd91d3aaea7ba83569808b0ce4",
            ),
            (
                "libglib-2.90.0-h569388d_0.conda",
                "9e688e046550415c030c3d08ed9a3fd13a51d7bc56295283b858b6c3070bb9f8",
            ),
            (
                "libharfbuzz-14.6.0-h23af247_2.conda",
                "3dea71a07100fd523ff173538577fd2e06a42beb5cb25e4a18ac9484773753ba",
            ),
            (
                "libiconv-1.18-h0cb94f2_3.conda",
                "f943117edb9cd4d9c61cc972eee5a34291dc55ea7a6e9e38da104995841cbcb6",
            ),
            (
                "libjpeg-turbo-3.2.0-hb03c661_1.conda",
                "bba8538e6538ed58a8479b332337b96986561f975d06cfa2039a016c2d246ee4",
            ),
            (
                "libpng-1.6.59-h922cc85_0.conda",
                "c7381be8ef713501f6cd2f5ad473e401f2edeaec3c46788296b8dbf0de165e15",
            ),
            (
                "pcre2-10.47-h8b3dc9c_1.conda",
                "9ebb10a4eb3be51ae67d85c679f5a7a50cb040ed25c783e6331a225ea09991d4",
            ),
        ]
    };
}

/// Oldest first. The first is the default.
pub static JDKS: [Jdk; 5] = [
    Jdk {
        release: 8,
        version: "1.8.0_472",
        home: "",
        program: Program {
            folder: "jdk-8.0.472",
            builds: &[(
                "linux-64",
                &[(
                    "openjdk-8.0.472-h4d9bdce_0.conda",
                    "e59d670ce17e1b7aefd336f183690a1782d613070b1cf00bfb2ec66761651cc8",
                )],
            )],
        },
    },
    Jdk {
        release: 11,
        version: "11.0.30",
        home: "lib/jvm",
        program: Program {
            folder: "openjdk-11.0.30",
            builds: &[(
                "linux-64",
                with_jdk_libraries!((
                    "openjdk-11.0.30-ha668962_0.conda",
                    "8b1634c3474618a4e60ca0198fac15bbc63b5fe901c6af254f411b3a207007c5"
                )),
            )],
        },
    },
    Jdk {
        release: 17,
        version: "17.0.18",
        home: "lib/jvm",
        program: Program {
            folder: "openjdk-17.0.18",
            builds: &[(
                "linux-64",
                with_jdk_libraries!((
                    "openjdk-17.0.18-ha668962_0.conda",
                    "0462c2a4ada21b2428410d8a27cb125b0bbeb29cccc07e69f66ba41587f88ee9"
                )),
            )],
        },
    },
    Jdk {
        release: 21,
        version: "21.0.10",
        home: "lib/jvm",
        program: Program {
            folder: "openjdk-21.0.10",
            builds: &[(
                "linux-64",
                with_jdk_libraries!((
                    "openjdk-21.0.10-ha668962_0.conda",
                    "87126a0022812fb81df02f6807a6c844bf43bffbf51a1320fbc41647cae0fcb2"
                )),
            )],
        },
    },
    Jdk {
        release: 25,
        version: "25.0.2",
        home: "lib/jvm",
        program: Program {
            folder: "openjdk-25.0.2",
            builds: &[(
                "linux-64",
                with_jdk_libraries!((
                    "openjdk-25.0.2-h1602c4f_26.conda",
                    "703aa71462f1b7b8804e1ba6f2663073c47808c693e8a912eb0ce3191ebe90fb"
                )),
            )],
        },
    },
];

/// One for each major version, oldest first, for projects whose wrapper is missing or cannot be used.
pub static GRADLES: [Gradle; 4] = [
    Gradle {
        version: (6, 8),
        program: Program {
            folder: "gradle-6.8.2",
            builds: &[(
                "linux-64",
                &[(
                    "gradle-6.8.2-h4bb29eb_0.tar.bz2",
                    "d9fefe0cac72ca41e2d73324d200d2f175bc5f2c2a6ccadbc3ff52f68e3cf421",
                )],
            )],
        },
    },
    Gradle {
        version: (7, 4),
        program: Program {
            folder: "gradle-7.4.2",
            builds: &[(
                "linux-64",
                &[(
                    "gradle-7.4.2-h166bdaf_0.tar.bz2",
                    "cf7f39e0c9cd8ba85ceca52b0187324399ada39be55bd9af6a1e1c5332a104d9",
                )],
            )],
        },
    },
    Gradle {
        version: (8, 11),
        program: Program {
            folder: "gradle-8.11.1",
            builds: &[(
                "noarch",
                &[(
                    "gradle-8.11.1-h707e725_0.conda",
                    "f915593b543c4156d0d9dce05e0056975482ae25b1637cb5830efaeb4bffb78a",
                )],
            )],
        },
    },
    Gradle {
        version: (9, 3),
        program: Program {
            folder: "gradle-9.3.1",
            builds: &[(
                "noarch",
                &[(
                    "gradle-9.3.1-h707e725_0.conda",
                    "b6a6e817bec22eef67e046b4b4f6cf023cabafd8b20a8872b6bcfe66967b3299",
                )],
            )],
        },
    },
];

pub const MAVEN: Program = Program {
    folder: "maven-3.9.16",
    builds: &[(
        "linux-64",
        &[(
            "maven-3.9.16-ha770c72_0.conda",
            "47251ad1bf1dd44ecc72f088ef12423af355eea717f92236708608b5809b3c61",
        )],
    )],
};

pub const OLLAMA: Program = Program {
    folder: "ollama-0.24.0",
    builds: &[(
        "linux-64",
        &[
            (
                "ollama-0.24.0-cpu_hacd46da_0.conda",
                "e392b5db5354c3e8870faf8585141b164b55049af3cbd5cc3bbfe4c30bac35a9",
            ),
            LIBSTDCXX,
            LIBGCC,
        ],
    )],
};

pub const MAVEN_DEPENDENCY_PLUGIN: &str = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1";

pub const JUNIT: Jar = Jar {
    artifact: "junit:junit:4.13.2",
    file: "junit-4.13.2.jar",
    sha256: "8e495b634469d64fb8acfa3495a065cbacc8a0fff55ce1e31007be4c16dc57d3",
};

pub const HAMCREST: Jar = Jar {
    artifact: "org.hamcrest:hamcrest-core:1.3",
    file: "hamcrest-core-1.3.jar",
    sha256: "66fdef91e9739348df7a096aa384a5685f4e875584cce89386a7a47251c4d8e9",
};

/// Jupiter 5.13.4 and its platform in one jar.
pub const JUNIT_5: Jar = Jar {
    artifact: "org.junit.platform:junit-platform-console-standalone:1.13.4",
    file: "junit-platform-console-standalone-1.13.4.jar",
    sha256: "3fdfc37e29744a9a67dd5365e81467e26fbde0b7aa204e6f8bbe79eeaa7ae892",
};

pub const PIT: Jar = Jar {
    artifact: "org.pitest:pitest:1.30.2",
    file: "pitest-1.30.2.jar",
    sha256: "8f142c43e6f5f2d26baae4f317fc6c37a4b4b765b30481f21db721b89f15ee81",
};

pub const PIT_ENTRY: Jar = Jar {
    artifact: "org.pitest:pitest-entry:1.30.2",
    file: "pitest-entry-1.30.2.jar",
    sha256: "775ccf7d2d99f5fa99baecd3fa9fd84fecf14132d63cfef22ff81e409d73a34c",
};

pub const ASM: Jar = Jar {
    artifact: "org.ow2.asm:asm:9.11.1",
    file: "asm-9.11.1.jar",
    sha256: "ae4e6e10d59d0a1500317764b21881ad883f8550e33c66e6142f7032c6fb566c",
};

pub const ASM_TREE: Jar = Jar {
    artifact: "org.ow2.asm:asm-tree:9.11.1",
    file: "asm-tree-9.11.1.jar",
    sha256: "2b15c3c1b288a9fad3bb2cd6d988ba9521554914ed1f2a2029141fa3f483154a",
};

pub const JACOCO_AGENT: Jar = Jar {
    artifact: "org.jacoco:org.jacoco.agent:0.8.16:jar:runtime",
    file: "org.jacoco.agent-0.8.16-runtime.jar",
    sha256: "37ae2f374ad77e85c59c6e5b46565226c3ac3cb460ac19de0bcb844ac2f43e33",
};

pub const JACOCO_CLI: Jar = Jar {
    artifact: "org.jacoco:org.jacoco.cli:0.8.16:jar:nodeps",
    file: "org.jacoco.cli-0.8.16-nodeps.jar",
    sha256: "1f2a806225623fbd9f53d1ee0e42a6975323de0adebe01c12fc464ed147d756a",
};

/// Stryker's viewer of mutation reports.
pub const MUTANT_VIEWER: Jar = Jar {
    artifact: "io.stryker-mutator:mutation-testing-elements:3.7.0",
    file: "mutation-testing-elements-3.7.0.jar",
    sha256: "8a224f0055ac49d0c95386057f944dc8a74cb0ed3c754e9d017517270ecc06e3",
};

/// All that compiling, running and mutating a suite can need.
pub const FOR_CHECKS: [Jar; 9] = [
    JUNIT,
    HAMCREST,
    JUNIT_5,
    JACOCO_AGENT,
    JACOCO_CLI,
    PIT,
    PIT_ENTRY,
    ASM,
    ASM_TREE,
];

pub const EVOSUITE_1_0_6: Jar = Jar {
    artifact: "org.evosuite:evosuite-master:1.0.6",
    file: "evosuite-master-1.0.6.jar",
    sha256: "82db121f31253925bb0fd5b55bd88ff16d7db70d6a6cba9c8511b52bc0c9bb88",
};

pub const EVOSUITE_1_2_0_RELEASE: &str =
    "https://github.com/EvoSuite/evosuite/releases/download/v1.2.0";
pub const EVOSUITE_1_2_0_FOLDER: &str = "evosuite-1.2.0";
pub const EVOSUITE_1_2_0: PinnedFile = (
    "evosuite-1.2.0.jar",
    "0bc0062fdec70c35089ad736c9b88ccf87308c2f0aaaafe43176f3c4a89ddeba",
);

pub const CORENLP: &str = "edu.stanford.nlp:stanford-corenlp:4.5.10";

pub const QUANTISATION: &str = "q4_K_M";

const SMOL_LM_2: ModelFamily = ModelFamily {
    pre_tokenizer: "smollm",
    prompt_start: "",
    answer_start: "",
};

/// These starts turn its reasoning off, which on a processor would take minutes for each answer.
const SMOL_LM_3: ModelFamily = ModelFamily {
    pre_tokenizer: "llama-bpe",
    prompt_start: "<|im_start|>system\n## Metadata\n\nReasoning Mode: /no_think\n\n",
    answer_start: "<think>\n\n</think>\n",
};

/// The first is the default.
pub const LOCAL_MODELS: &[HubModel] = &[
    HubModel {
        repository: "HuggingFaceTB/SmolLM2-1.7B-Instruct",
        revision: "31b70e2e869a7173562077fd711b654946d38674",
        download_size: "3.4 GB",
        family: &SMOL_LM_2,
        files: &[
            (
                "config.json",
                "994f50b16abb4ae00880baefe03c10260b5bd608d2bf586f7056ca05a534feea",
            ),
            (
                "model.safetensors",
                "f55217be716b6a997b97b9d8d7eb6fad02e00858f5010ec24f64603c3a98a0e8",
            ),
            (
                "tokenizer.json",
                "9ca9acddb6525a194ec8ac7a87f24fbba7232a9a15ffa1af0c1224fcd888e47c",
            ),
        ],
    },
    HubModel {
        repository: "HuggingFaceTB/SmolLM3-3B",
        revision: "fcdab600285a1a9288ed2b08a38e2499bb9cca79",
        download_size: "6.2 GB",
        family: &SMOL_LM_3,
        files: &[
            (
                "config.json",
                "c72b1031274ff4626e434d0019e88e95a767460135db9ee492eb80652b786af1",
            ),
            (
                "model-00001-of-00002.safetensors",
                "e5eed4113a925264c33e3cdf76cd9f547c06a207ef2270914a7274a2bf685ffd",
            ),
            (
                "model-00002-of-00002.safetensors",
                "6c3ad90646457295723e4da5ee8afac47006e20407b122df5174693dd8d68a43",
            ),
            (
                "tokenizer.json",
                "7b6a500b662a34eb3f0374db856ba4ad7de4c81040571d78dc0d357238930005",
            ),
        ],
    },
    HubModel {
        repository: "HuggingFaceTB/SmolLM2-135M-Instruct",
        revision: "12fd25f77366fa6b3b4b768ec3050bf629380bac",
        download_size: "270 MB",
        family: &SMOL_LM_2,
        files: &[
            (
                "config.json",
                "8eb740e8bbe4cff95ea7b4588d17a2432deb16e8075bc5828ff7ba9be94d982a",
            ),
            (
                "model.safetensors",
                "5af571cbf074e6d21a03528d2330792e532ca608f24ac70a143f6b369968ab8c",
            ),
            (
                "tokenizer.json",
                "9ca9acddb6525a194ec8ac7a87f24fbba7232a9a15ffa1af0c1224fcd888e47c",
            ),
        ],
    },
];

/// The folder under `tools` of everything above.
pub fn folders() -> Vec<String> {
    let jars = FOR_CHECKS.map(|jar| jar.folder());
    let gradles = GRADLES.each_ref().map(|gradle| gradle.program.folder);
    let jdks = JDKS.each_ref().map(|jdk| jdk.program.folder);
    let fixed = [
        &jdks[..],
        &[MAVEN.folder],
        &gradles,
        &jars,
        &[
            EVOSUITE_1_0_6.folder(),
            EVOSUITE_1_2_0_FOLDER,
            OLLAMA.folder,
        ],
    ]
    .concat();
    fixed
        .into_iter()
        .map(String::from)
        .chain(LOCAL_MODELS.iter().map(HubModel::folder))
        .collect()
}

impl Jar {
    pub fn version(&self) -> &'static str {
        self.artifact.split(':').nth(2).unwrap_or_default()
    }

    pub fn folder(&self) -> &'static str {
        self.file.trim_end_matches(".jar")
    }
}

impl HubModel {
    pub fn folder(&self) -> String {
        format!("{}-{QUANTISATION}", self.short_name())
    }

    pub fn served_name(&self) -> String {
        format!("{}:{QUANTISATION}", self.short_name())
    }

    pub fn short_name(&self) -> &'static str {
        self.repository
            .rsplit('/')
            .next()
            .unwrap_or(self.repository)
    }
}
