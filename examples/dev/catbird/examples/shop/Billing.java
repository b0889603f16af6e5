package dev.catbird.examples.shop;

import dev.catbird.job.Job;
import dev.catbird.job.JobType;
import dev.catbird.job.Queue;
import dev.catbird.spring.HandleJob;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

@Service
class Billing {
  static final JobType<Order> INVOICE = Queue.named("billing").jobType("invoice", Order.class);

  private final JdbcClient jdbc;

  Billing(JdbcClient jdbc) {
    this.jdbc = jdbc;
  }

  @HandleJob("invoice")
  @Transactional // the row, the message and the job's completion commit together
  void invoice(Job<Order> job) {
    Order order = job.payload();
    jdbc.sql("INSERT INTO invoices VALUES (?, ?)").params(order.orderId(), order.cents()).update();
    job.publish("order.invoiced", order);
  }
}
