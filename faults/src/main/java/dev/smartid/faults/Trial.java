package dev.smartid.faults;

import dev.smartid.faults.app.Copier;
import dev.smartid.faults.app.Operation;
import dev.smartid.faults.app.Reply.Result;
import dev.smartid.faults.app.Request;
import dev.smartid.faults.app.Shop;
import dev.smartid.faults.servers.Deployment;
import dev.smartid.faults.servers.Patience;
import dev.smartid.faults.servers.Relay;
import dev.smartid.faults.servers.Sandbox;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;

/** Rounds of every fault, against two applications under load. */
final class Trial {
  /** How many commits each application must acknowledge after each fault. */
  static final int COMMITS = 60;

  private final Sandbox sandbox;
  private final Deployment deployment;
  private final List<Relay> relays;
  private final Ledger ledger;
  private final List<Instance> applications = new CopyOnWriteArrayList<>();
  private final Load load;

  private Trial(Sandbox sandbox, Deployment deployment, List<Relay> relays, Ledger ledger) {
    this.sandbox = sandbox;
    this.deployment = deployment;
    this.relays = relays;
    this.ledger = ledger;
    this.load = new Load(applications::get, ledger);
  }

  static Ledger run(Sandbox sandbox, Deployment deployment, int rounds) throws IOException {
    Ledger ledger = new Ledger();
    try (Shop shop = Shop.create(deployment.serverOf(0).url())) {
      Copier unused = new Copier(shop); // which stores the consumer
      Request setUp = Request.of(Operation.SET_UP, 0, 0, 1000);
      ledger.note(setUp, shop.handle(setUp));
    }
    try (Relay first = Relay.to(() -> deployment.serverOf(0).port());
        Relay second = Relay.to(() -> deployment.serverOf(1).port())) {
      new Trial(sandbox, deployment, List.of(first, second), ledger).run(rounds);
    }
    try (Shop shop = Shop.open(deployment.serverOf(0).url())) {
      Patience.until("the last of the feed", new Copier(shop)::catchUp);
    }
    return ledger;
  }

  private void run(int rounds) {
    applications.addAll(IntStream.range(0, 2).parallel().mapToObj(this::start).toList());
    load.start();
    load.await(COMMITS);
    for (int round = 0; round < rounds; round++) {
      for (Fault fault : Fault.values()) {
        if (inflict(fault, round % 2)) {
          ledger.happened(fault);
        }
        load.await(COMMITS);
      }
    }
    load.stop();
    Patience.until(
        "the applications to read the feed",
        () ->
            deployment
                .serverOf(0)
                .select("select count(*) from smartid_feed")
                .equals(Optional.of("0")));
    applications.forEach(Instance::kill);
  }

  /** Returns whether the application's client felt the fault. */
  private boolean inflict(Fault fault, int application) {
    return switch (fault) {
      case DEADLOCK -> deadlock(application);
      case CUT -> duringCommit(application, relays.get(application)::cutAll);
      case CRASH ->
          duringCommit(application, () -> deployment.crash(application, () -> load.await(COMMITS)));
      case KILL -> duringCommit(application, () -> restart(application));
    };
  }

  private boolean deadlock(int application) {
    Request there = Request.of(Operation.TRANSFER, 0, 1, 5);
    Request back = Request.of(Operation.TRANSFER, 1, 0, 7);
    Patience.until(
        "a deadlock",
        () ->
            load.collide(application, there.again(), application, back.again())
                .contains(Result.DEADLOCK));
    return true;
  }

  /**
   * Strikes when the server has committed a payment and the application has not heard of it. The
   * other clients' transactions are wherever they happen to be. Then the payment is retried.
   */
  private boolean duringCommit(int application, Runnable strike) {
    AtomicBoolean felt = new AtomicBoolean();
    Patience.until(
        "the commit of a payment",
        () -> {
          Request payment = load.newPayment();
          CompletableFuture<Result> result;
          boolean committed;
          try (Relay.Trap trap = relays.get(application).trapCommitOf(payment.attempt())) {
            result = load.send(application, payment);
            Patience.until("a payment to end", () -> trap.hasSprung() || result.isDone());
            committed = trap.hasSprung() && hasReceipt(application, payment);
            if (committed) {
              strike.run();
              Patience.until("the client to feel the fault", result::isDone);
            }
          }
          felt.set(result.join() == Result.IN_DOUBT);
          load.pay(payment);
          return committed;
        });
    return felt.get();
  }

  private boolean hasReceipt(int application, Request request) {
    return deployment
        .serverOf(application)
        .select("select 1 from Receipt where attempt = '" + request.attempt() + "'")
        .isPresent();
  }

  private void restart(int application) {
    applications.get(application).kill();
    applications.set(application, start(application));
  }

  private Instance start(int application) {
    return Instance.start(
        sandbox,
        "application" + application,
        deployment.serverOf(application).urlThrough(relays.get(application).port()));
  }
}
