package dev.smartid.faults.servers;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Objects;
import java.util.stream.Stream;

/** Finds programs on the path, or where Debian keeps them off it. */
final class Programs {
  private Programs() {}

  static String find(String name, String debianPackage) {
    File[] versions =
        Objects.requireNonNullElse(new File("/usr/lib/postgresql").listFiles(), new File[0]);
    return Stream.of(
            Stream.of(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator, -1)),
            Stream.of("/usr/sbin"),
            Stream.of(versions).sorted(Comparator.reverseOrder()).map(version -> version + "/bin"))
        .flatMap(directories -> directories)
        .map(directory -> Path.of(directory, name).toAbsolutePath())
        .filter(Files::isExecutable)
        .findFirst()
        .orElseThrow(() -> missing(name, debianPackage))
        .toString();
  }

  static IllegalStateException missing(String name, String debianPackage) {
    return new IllegalStateException(
        "Cannot find %s. Install it, on Debian with 'apt-get install %s'."
            .formatted(name, debianPackage));
  }
}
