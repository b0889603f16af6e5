package dev.catbird.examples.shop;

import dev.catbird.spring.ConsumeMessages;
import dev.catbird.spring.ScheduledJob;
import dev.catbird.stream.Message;
import dev.catbird.stream.Subscription;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

@Service
class Revenue {
  private static final Logger LOG = LoggerFactory.getLogger(Revenue.class);
  private static final String ADD =
      """
      INSERT INTO revenue VALUES (current_date, ?)
      ON CONFLICT (day) DO UPDATE SET cents = revenue.cents + excluded.cents""";

  private final JdbcClient jdbc;

  Revenue(JdbcClient jdbc) {
    this.jdbc = jdbc;
  }

  static final Subscription INVOICED = Subscription.fromOldest("revenue", "order.invoiced");

  @ConsumeMessages("revenue")
  @Transactional // commits with the cursor, so each order counts once
  void add(Message message) {
    jdbc.sql(ADD).param(message.payload(Order.class).cents()).update();
  }

  @ScheduledJob(value = "report", cron = "${shop.report-cron:* * * * *}")
  void report() {
    LOG.info("Revenue so far: {} cents", total());
  }

  private long total() {
    return jdbc.sql("SELECT coalesce(sum(cents), 0) FROM revenue").query(Long.class).single();
  }
}
