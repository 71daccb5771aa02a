package dev.smartid.faults;

import dev.smartid.faults.app.Operation;
import dev.smartid.faults.app.Reply.Result;
import dev.smartid.faults.app.Request;
import dev.smartid.faults.servers.Patience;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/** Clients that keep two applications busy with every kind of write. */
final class Load {
  private static final int CLIENTS = 5;

  /** Long enough, as a rule, for both of two transactions to reach their pause. */
  private static final long COLLISION_MILLIS = 60;

  private static final List<Operation> MIX =
      List.of(
          Operation.TRANSFER,
          Operation.TRANSFER,
          Operation.ABANDON,
          Operation.BULK,
          Operation.STATELESS,
          Operation.OUTSIDE,
          Operation.PAY,
          Operation.PAY,
          Operation.EDIT,
          Operation.TOGGLE,
          Operation.UPSERT,
          Operation.TAG,
          Operation.TAG,
          Operation.STOCK,
          Operation.MISTAKE,
          Operation.DRAFT,
          Operation.OPEN);

  private final IntFunction<Instance> applications;
  private final Ledger ledger;
  private final AtomicLong keys = new AtomicLong();
  private final AtomicLong upserts = new AtomicLong();
  private final AtomicLongArray acknowledged = new AtomicLongArray(2);
  private final List<CompletableFuture<Void>> clients = new ArrayList<>();
  private volatile boolean running = true;

  Load(IntFunction<Instance> applications, Ledger ledger) {
    this.applications = applications;
    this.ledger = ledger;
  }

  void start() {
    for (int seed = 0; seed < CLIENTS; seed++) {
      Random random = new Random(seed);
      clients.add(
          CompletableFuture.runAsync(
              () -> {
                while (running) {
                  step(random);
                }
              },
              client -> new Thread(client).start()));
    }
  }

  /** Lets each client finish its step, and throws what any of them has thrown. */
  void stop() {
    running = false;
    clients.forEach(CompletableFuture::join);
  }

  /** Waits until each application has acknowledged so many more commits. */
  void await(int commits) {
    long[] before = {acknowledged.get(0), acknowledged.get(1)};
    Patience.until(
        commits + " commits by each application",
        () -> {
          clients.stream().filter(CompletableFuture::isDone).forEach(CompletableFuture::join);
          return acknowledged.get(0) >= before[0] + commits
              && acknowledged.get(1) >= before[1] + commits;
        });
  }

  CompletableFuture<Result> send(int application, Request request) {
    return applications
        .apply(application)
        .send(request)
        .thenApply(
            reply -> {
              if (reply.result() == Result.ACKNOWLEDGED) {
                acknowledged.incrementAndGet(application);
              }
              return ledger.note(request, reply);
            });
  }

  Request newPayment() {
    long reference = keys.incrementAndGet();
    return Request.of(Operation.PAY, reference, reference % Request.ACCOUNTS, 1 + reference % 97);
  }

  /**
   * Sends a payment to both applications at once, as an impatient client would, until one
   * acknowledges it.
   */
  void pay(Request payment) {
    Patience.until(
        "a payment",
        () -> together(0, payment.again(), 1, payment.again()).contains(Result.ACKNOWLEDGED));
  }

  /** Sends two requests that pause until the same moment. */
  List<Result> collide(int first, Request one, int second, Request other) {
    long time = System.currentTimeMillis() + COLLISION_MILLIS;
    return together(first, one.pausingUntil(time), second, other.pausingUntil(time));
  }

  /**
   * The undo races with a second undo, or with an edit that puts it in conflict by coming first.
   * Whatever comes of that, it is then sent once more.
   */
  private void mistakeAndUndo(int application, long amount, boolean besideAnEdit) {
    long batch = keys.incrementAndGet();
    Request mistake = Request.of(Operation.MISTAKE, batch, 0, amount);
    for (Request step : List.of(Request.of(Operation.STOCK, batch, 0, amount), mistake)) {
      if (send(application, step).join() != Result.ACKNOWLEDGED) {
        return;
      }
    }
    Request rival =
        besideAnEdit ? Request.of(Operation.RECOUNT, batch, 0, amount + 1) : mistake.undo();
    collide(application, mistake.undo(), 1 - application, rival);
    send(1 - application, mistake.undo()).join();
  }

  private List<Result> together(int first, Request one, int second, Request other) {
    return Stream.of(send(first, one), send(second, other)).map(CompletableFuture::join).toList();
  }

  private void step(Random random) {
    int application = random.nextInt(2);
    if (!applications.apply(application).isUp()) {
      Patience.pause();
      return;
    }
    Operation operation = MIX.get(random.nextInt(MIX.size()));
    long amount = 1L + random.nextInt(99);
    switch (operation) {
      case PAY -> pay(newPayment());
      case UPSERT -> { // every third is of a new contact
        Request upsert = Request.of(operation, upserts.incrementAndGet() / 3, 0, amount);
        together(0, upsert, 1, upsert.again());
      }
      case TAG -> { // neighbouring contacts race to create a tag
        long contact = upserts.get() / 3 - random.nextInt(3);
        send(application, Request.of(operation, contact, upserts.get() / 6, amount)).join();
      }
      case STOCK -> {
        long batch = keys.incrementAndGet();
        for (Operation next : List.of(operation, Operation.COUNT, Operation.CLEAR)) {
          send(random.nextInt(2), Request.of(next, batch, 0, amount)).join();
        }
      }
      case MISTAKE -> mistakeAndUndo(application, amount, random.nextBoolean());
      case DRAFT -> { // each later write races with another
        long draft = keys.incrementAndGet();
        send(application, Request.of(operation, draft, 0, amount)).join();
        Request revise = Request.of(Operation.REVISE, draft, 0, amount);
        together(0, revise, 1, revise.again());
        together(
            application,
            Request.of(Operation.DISCARD, draft, 0, 0),
            1 - application,
            revise.again());
      }
      case OPEN -> {
        long ticket = keys.incrementAndGet();
        if (send(application, Request.of(operation, ticket, 0, amount)).join()
            == Result.ACKNOWLEDGED) {
          collide(
              1 - application,
              Request.of(Operation.ATTACH, ticket, 0, 0),
              application,
              Request.of(Operation.CLOSE, ticket, 0, 0));
        }
      }
      default -> {
        int account = random.nextInt(Request.ACCOUNTS);
        int other = (account + 1 + random.nextInt(Request.ACCOUNTS - 1)) % Request.ACCOUNTS;
        send(application, Request.of(operation, account, other, amount)).join();
      }
    }
  }
}
