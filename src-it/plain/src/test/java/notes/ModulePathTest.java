package notes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.File;
import java.nio.file.Path;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Starts its own JVM, as Surefire would add every module on the path. */
class ModulePathTest {
  @Test
  void aModuleThatRequiresTheLibraryStarts(@TempDir Path classes) throws Exception {
    String jars =
        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
            .filter(entry -> entry.endsWith(".jar"))
            .collect(joining(File.pathSeparator));
    assertEquals(
        0,
        ToolProvider.findFirst("javac")
            .orElseThrow()
            .run(
                System.out,
                System.err,
                "-p",
                jars,
                "-d",
                classes.toString(),
                "src/test/module/module-info.java",
                "src/test/module/app/Main.java"));

    Process app =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-p",
                jars + File.pathSeparator + classes,
                "-m",
                "app/app.Main")
            .redirectErrorStream(true)
            .start();
    String output = new String(app.getInputStream().readAllBytes(), UTF_8);

    assertEquals(0, app.waitFor(), output);
    assertTrue(output.contains("The first text is Draft"), output);
  }
}
