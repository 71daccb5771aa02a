package dev.smartid.faults;

/** What a trial does to the applications. */
enum Fault {
  DEADLOCK("deadlocks provoked"),
  CUT("cuts of all connections"),
  CRASH("servers killed"),
  KILL("applications killed");

  final String title;

  Fault(String title) {
    this.title = title;
  }
}
