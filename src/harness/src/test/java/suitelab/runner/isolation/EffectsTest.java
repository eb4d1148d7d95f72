package suitelab.runner.isolation;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EffectsTest {
    @ParameterizedTest
    @CsvSource({
        "java/util/ArrayList, add, (Ljava/lang/Object;)Z, NONE",
        "java/sql/SQLWarning, <init>, ()V, NONE",
        "java/lang/String, intern, ()Ljava/lang/String;, CACHES",
        "java/lang/System, getenv, (Ljava/lang/String;)Ljava/lang/String;, NONE",
        "java/lang/System, getenv, ()Ljava/util/Map;, CACHES",
        "java/lang/System, exit, (I)V, UNKNOWN",
        "java/io/PrintWriter, <init>, (Ljava/io/Writer;)V, NONE",
        "java/io/PrintWriter, <init>, (Ljava/lang/String;)V, WRITES_FILES",
        "java/nio/file/Files, size, (Ljava/nio/file/Path;)J, READS_FILES",
        "java/util/logging/Logger, setLevel, (Ljava/util/logging/Level;)V, UNKNOWN",
        "java/net/ServerSocket, <init>, (I)V, UNKNOWN",
        "java/security/BasicPermission, <init>, (Ljava/lang/String;)V, NONE",
        "java/lang/SecurityManager, checkPermission, (Ljava/security/Permission;)V, NONE",
        "java/lang/System, setSecurityManager, (Ljava/lang/SecurityManager;)V, UNKNOWN",
        "java/of/a/later/Release, call, ()V, UNKNOWN",
    })
    void theNarrowestEntryDecidesAndAllElseIsUnknown(String owner, String method, String descriptor, Effect expected) {
        assertEquals(expected, Effects.of(owner, method, descriptor));
    }

    @Test
    void onlyAProgramsOwnPropertiesAreKnownToBePutBack() {
        assertEquals(Effect.NONE, Effects.ofSettingProperty("shop.rate"));
        assertEquals(Effect.UNKNOWN, Effects.ofSettingProperty("file.encoding"));
    }
}
