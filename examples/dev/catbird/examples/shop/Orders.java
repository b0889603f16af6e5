package dev.catbird.examples.shop;

import dev.catbird.Catbird;
import org.springframework.http.HttpStatus;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** Try it: {@code curl -d cents=1500 localhost:8080/orders}. */
@RestController
class Orders {
  private static final int CREDIT_LIMIT = 100_000;

  private final JdbcClient jdbc;
  private final Catbird catbird;

  Orders(JdbcClient jdbc, Catbird catbird) {
    this.jdbc = jdbc;
    this.catbird = catbird;
  }

  @PostMapping("/orders")
  @Transactional
  Order place(@RequestParam int cents) {
    Order order = insert(cents);
    catbird.enqueue(Billing.INVOICE, order);
    checkCredit(order); // if this throws, there is neither an order nor a job
    return order;
  }

  private Order insert(int cents) {
    return jdbc.sql("INSERT INTO orders (cents) VALUES (?) RETURNING id AS order_id, cents")
        .param(cents)
        .query(Order.class)
        .single();
  }

  private static void checkCredit(Order order) {
    if (order.cents() > CREDIT_LIMIT) {
      throw new ResponseStatusException(HttpStatus.PAYMENT_REQUIRED);
    }
  }
}
