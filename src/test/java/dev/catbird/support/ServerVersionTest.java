package dev.catbird.support;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ServerVersionTest extends DatabaseFixture {
  @Test
  void theServerIsOfTheVersionThatTheRunIsFor() {
    String version = db.query(String.class, "SHOW server_version").get(0);
    System.out.println("The tests run on PostgreSQL " + version + ".");

    assertThat(version)
        .matches("(" + System.getProperty("catbird.test.postgres", "1[4-8]") + ")\\D.*");
  }
}
