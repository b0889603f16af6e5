package dev.catbird.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.api.Test;
import org.postgresql.Driver;

class JdbcUrlTest {
  @Test
  void driverReadsBackEveryPartOfAPostgresUrl() {
    String url = JdbcUrl.from("postgres://a%40b:p%2F+&=:x@my_db:6543/shop?sslmode=require");

    assertThat(Driver.parseURL(url, null))
        .containsEntry("user", "a@b")
        .containsEntry("password", "p/+&=:x")
        .containsEntry("PGHOST", "my_db")
        .containsEntry("PGPORT", "6543")
        .containsEntry("PGDBNAME", "shop")
        .containsEntry("sslmode", "require");
  }

  @Test
  void libpqNamesBecomeTheDrivers() {
    assertThat(JdbcUrl.from("postgres://db/shop?channel_binding=require&connect_timeout=3"))
        .endsWith("/shop?channelBinding=require&connectTimeout=3");
  }

  @Test
  void everyPartIsOptional() {
    assertThat(JdbcUrl.from("postgresql://")).isEqualTo("jdbc:postgresql://localhost/");
  }

  @Test
  void jdbcUrlIsLeftAlone() {
    String url = "jdbc:postgresql://localhost/shop?password=a+b";

    assertThat(JdbcUrl.from(url)).isEqualTo(url);
  }

  @Test
  void otherSchemeIsRefusedWithoutShowingThePassword() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> JdbcUrl.from("mysql://me:secret@localhost/shop"))
        .withMessageContaining("postgres://")
        .withMessageNotContaining("secret");
  }
}
