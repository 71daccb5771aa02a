package dev.smartid.benchmarks.comparison;

/** The ways to a server. Loopback comes first, as it warms the JVM up sooner. */
enum Link {
  LOOPBACK("on loopback"),
  NETWORK("over the network");

  final String title;

  Link(String title) {
    this.title = title;
  }
}
