//! Every version and checksum that suitelab downloads. A new platform needs only rows here.

use anyhow::{Result, bail};

/// A file name and its SHA-256.
pub type PinnedFile = (&'static str, &'static str);

/// A program from conda-forge.
pub struct Program {
    pub folder: &'static str,
    /// The packages for each platform, by conda's name for it.
    builds: &'static [(&'static str, &'static [PinnedFile])],
}

pub struct Jdk {
    pub release: u32,
    pub version: &'static str,
    /// Where `JAVA_HOME` is within the program's folder.
    pub home: &'static str,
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
    pub files: &'static [PinnedFile],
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
        match self.builds.iter().find(|(name, _)| *name == subdir) {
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

/// Oldest first. The first is the default.
pub static JDKS: [Jdk; 4] = [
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
            folder: "jdk-11.0.30",
            builds: &[(
                "linux-64",
                &[
                    (
                        "openjdk-11.0.30-ha668962_0.conda",
                        "8b1634c3474618a4e60ca0198fac15bbc63b5fe901c6af254f411b3a207007c5",
                    ),
                    LIBSTDCXX,
                    LIBGCC,
                    LIBZLIB,
                ],
            )],
        },
    },
    Jdk {
        release: 17,
        version: "17.0.18",
        home: "lib/jvm",
        program: Program {
            folder: "jdk-17.0.18",
            builds: &[(
                "linux-64",
                &[
                    (
                        "openjdk-17.0.18-ha668962_0.conda",
                        "0462c2a4ada21b2428410d8a27cb125b0bbeb29cccc07e69f66ba41587f88ee9",
                    ),
                    LIBSTDCXX,
                    LIBGCC,
                    LIBZLIB,
                ],
            )],
        },
    },
    Jdk {
        release: 21,
        version: "21.0.10",
        home: "lib/jvm",
        program: Program {
            folder: "jdk-21.0.10",
            builds: &[(
                "linux-64",
                &[
                    (
                        "openjdk-21.0.10-ha668962_0.conda",
                        "87126a0022812fb81df02f6807a6c844bf43bffbf51a1320fbc41647cae0fcb2",
                    ),
                    LIBSTDCXX,
                    LIBGCC,
                    LIBZLIB,
                ],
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

/// The last release that runs on JDK 8.
pub const PIT: Jar = Jar {
    artifact: "org.pitest:pitest:1.17.4",
    file: "pitest-1.17.4.jar",
    sha256: "97082da0ae5283f564b3f51652c39f4f1d235eb3b019384d11eb5d4fc0e4219e",
};

pub const PIT_ENTRY: Jar = Jar {
    artifact: "org.pitest:pitest-entry:1.17.4",
    file: "pitest-entry-1.17.4.jar",
    sha256: "809c1cf0b83c14e5c5cdb8d70c2c231db24499243263e18474436e30c23657eb",
};

pub const JACOCO_AGENT: Jar = Jar {
    artifact: "org.jacoco:org.jacoco.agent:0.8.13:jar:runtime",
    file: "org.jacoco.agent-0.8.13-runtime.jar",
    sha256: "47e700ccb0fdb9e27c5241353f8161938f4e53c3561dd35e063c5fe88dc3349b",
};

pub const JACOCO_CLI: Jar = Jar {
    artifact: "org.jacoco:org.jacoco.cli:0.8.13:jar:nodeps",
    file: "org.jacoco.cli-0.8.13-nodeps.jar",
    sha256: "8f748683833d4dc4d72cea5d6b43f49344687b831e0582c97bcb9b984e3de0a3",
};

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

/// The first is the default.
pub const LOCAL_MODELS: &[HubModel] = &[
    HubModel {
        repository: "HuggingFaceTB/SmolLM2-1.7B-Instruct",
        revision: "31b70e2e869a7173562077fd711b654946d38674",
        download_size: "3.4 GB",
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
                "special_tokens_map.json",
                "2b7379f3ae813529281a5c602bc5a11c1d4e0a99107aaa597fe936c1e813ca52",
            ),
            (
                "tokenizer.json",
                "9ca9acddb6525a194ec8ac7a87f24fbba7232a9a15ffa1af0c1224fcd888e47c",
            ),
            (
                "tokenizer_config.json",
                "4ec77d44f62efeb38d7e044a1db318f6a939438425312dfa333b8382dbad98df",
            ),
        ],
    },
    HubModel {
        repository: "HuggingFaceTB/SmolLM2-135M-Instruct",
        revision: "12fd25f77366fa6b3b4b768ec3050bf629380bac",
        download_size: "270 MB",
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
                "special_tokens_map.json",
                "2b7379f3ae813529281a5c602bc5a11c1d4e0a99107aaa597fe936c1e813ca52",
            ),
            (
                "tokenizer.json",
                "9ca9acddb6525a194ec8ac7a87f24fbba7232a9a15ffa1af0c1224fcd888e47c",
            ),
            (
                "tokenizer_config.json",
                "4ec77d44f62efeb38d7e044a1db318f6a939438425312dfa333b8382dbad98df",
            ),
        ],
    },
];

/// The folder under `tools` of everything above.
pub fn folders() -> Vec<String> {
    let jars = [
        JUNIT,
        HAMCREST,
        JUNIT_5,
        JACOCO_AGENT,
        JACOCO_CLI,
        PIT,
        PIT_ENTRY,
        EVOSUITE_1_0_6,
    ]
    .map(|jar| jar.folder());
    let jdks = JDKS.each_ref().map(|jdk| jdk.program.folder);
    let fixed = [
        &jdks[..],
        &[MAVEN.folder],
        &jars,
        &[EVOSUITE_1_2_0_FOLDER, OLLAMA.folder],
    ]
    .concat();
    fixed
        .into_iter()
        .map(String::from)
        .chain(LOCAL_MODELS.iter().map(HubModel::folder))
        .collect()
}

impl Jar {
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
