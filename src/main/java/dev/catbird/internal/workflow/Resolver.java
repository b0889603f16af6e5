package dev.catbird.internal.workflow;

import dev.catbird.internal.client.Installation;
import dev.catbird.internal.store.Database;
import dev.catbird.internal.store.Hint;
import dev.catbird.internal.store.News;
import dev.catbird.internal.store.Session;
import dev.catbird.internal.store.Waits;
import dev.catbird.internal.store.Waits.Change;
import dev.catbird.internal.store.Waits.Open;
import dev.catbird.internal.store.WorkflowEndings;
import dev.catbird.internal.store.WorkflowEndings.Finished;
import dev.catbird.job.JobState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * One pass over the workflows that have news: lets jobs run whose waits are over, ends those whose
 * dependencies failed, and ends workflows. It decides from what the tables say, never from counting
 * news, so news may come twice or in any order.
 */
final class Resolver {
  /** What the pass calls for next. */
  enum Next {
    NOTHING,
    ANOTHER_PASS,
    /** Another process was resolving, and may have begun before the latest news. */
    RETRY
  }

  private final List<Hint.Jobs> opened = new ArrayList<>();
  private final List<Long> ended = new ArrayList<>();
  private boolean madeNews;

  private Resolver() {}

  static Next pass(Installation installation, Database database) {
    Resolver resolver = new Resolver();
    Next next = database.atomically(resolver::resolve);
    resolver.ended.forEach(installation.workflowWatch()::ended);
    if (!resolver.opened.isEmpty()) {
      database.perform(
          session -> installation.wakeups().announceThrottled(session, resolver.opened));
    }
    return next;
  }

  private Next resolve(Session session) {
    News news = News.take(session).orElse(null);
    if (news == null) {
      return Next.RETRY;
    }
    if (!news.cancelled().isEmpty()) {
      madeNews = WorkflowEndings.cancel(session, news.cancelled()) > 0;
    }
    if (!news.workflows().isEmpty()) {
      resolveWaits(session, news);
      endWorkflows(session, news);
    }
    return news.more() || madeNews ? Next.ANOTHER_PASS : Next.NOTHING;
  }

  private void resolveWaits(Session session, News news) {
    List<Open> waits = new ArrayList<>(Waits.candidates(session, news));
    waits.removeIf(wait -> !news.workflows().contains(wait.workflow()));
    if (waits.isEmpty()) {
      return;
    }
    Map<Long, JobState> unsuccessful =
        Waits.unsuccessful(session, waits.stream().map(Open::workflow).collect(Collectors.toSet()));
    Set<Long> locked = Waits.lock(session, waits.stream().map(Open::job).toList());
    List<Change> changes = new ArrayList<>();
    SortedMap<Long, String> reasons = new TreeMap<>();
    Set<Long> postponed = new HashSet<>();
    for (Open wait : waits) {
      if (wait.live() && !locked.contains(wait.job())) {
        postponed.add(wait.workflow());
        continue;
      }
      Change change = decide(wait, unsuccessful, news.overdue().contains(wait.job()));
      if (change.endedBy() != 0) {
        reasons.put(
            wait.job(),
            "Not run, because job %d, which it waited for, is %s."
                .formatted(change.endedBy(), unsuccessful.get(change.endedBy())));
        unsuccessful.put(wait.job(), JobState.CANCELLED);
      }
      if (change.watching() != wait.watching() || wait.unarmed()) {
        changes.add(change);
      }
    }
    Waits.update(session, changes);
    Waits.end(session, reasons);
    opened.addAll(
        Waits.open(session, changes.stream().filter(Change::satisfied).map(Change::job).toList()));
    News.postpone(session, postponed);
    madeNews |= !reasons.isEmpty();
  }

  private static Change decide(Open wait, Map<Long, JobState> unsuccessful, boolean overdue) {
    if (!wait.live()) {
      return new Change(wait, 0, false, false, 0);
    }
    if (!wait.anyOutcome()) {
      for (long dependency : wait.dependencies()) {
        if (unsuccessful.containsKey(dependency)) {
          return new Change(wait, 0, false, false, dependency);
        }
      }
    }
    if (wait.lastLive() != 0) {
      return new Change(wait, wait.lastLive(), false, false, 0);
    }
    return wait.signalled() || overdue
        ? new Change(wait, 0, true, !wait.signalled(), 0)
        : new Change(wait, wait.job(), false, false, 0);
  }

  private void endWorkflows(Session session, News news) {
    Map<JobState, List<Finished>> byState = new HashMap<>();
    List<Finished> finished = WorkflowEndings.finished(session, news.workflows());
    List<Long> compensations = finished.stream().flatMap(w -> w.compensations().stream()).toList();
    Set<Long> locked = compensations.isEmpty() ? Set.of() : Waits.lock(session, compensations);
    for (Finished workflow : finished) {
      if (!locked.containsAll(workflow.compensations())) {
        News.postpone(session, List.of(workflow.id()));
      } else if (workflow.state() == JobState.COMPLETED
          || workflow.compensated()
          || workflow.compensations().isEmpty()) {
        byState.computeIfAbsent(workflow.state(), state -> new ArrayList<>()).add(workflow);
        ended.add(workflow.id());
      } else {
        WorkflowEndings.compensate(session, workflow);
        madeNews = true;
      }
    }
    byState.forEach((state, workflows) -> WorkflowEndings.end(session, state, workflows));
  }
}
