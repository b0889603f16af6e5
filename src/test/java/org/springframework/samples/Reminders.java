package org.springframework.samples;

import dev.catbird.job.JobType;
import dev.catbird.job.Queue;
import dev.catbird.spring.HandleJob;

/** An application's bean in a package of Spring's, as those of its sample applications are. */
public class Reminders {
  public static final JobType<Void> REMIND = Queue.named("visits").jobType("remind");

  @HandleJob
  void remind() {}
}
