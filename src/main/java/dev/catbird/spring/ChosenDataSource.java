package dev.catbird.spring;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;

/**
 * A {@code DataSource} bean that leads to PostgreSQL.
 *
 * @param layers the bean and what it delegates to; a transaction manager may be on any of them
 * @param pool where Catbird's own connections come from, which must be part of no transaction
 */
record ChosenDataSource(List<DataSource> layers, DataSource pool) {

  /** The bean that {@code property} names or, if it names none, the only or primary one. */
  static ChosenDataSource of(ListableBeanFactory beans, String property, @Nullable String name) {
    List<DataSource> layers = layersOf(find(beans, property, name));
    List<DataSource> own =
        layers.stream()
            .dropWhile(
                layer ->
                    layer instanceof TransactionAwareDataSourceProxy
                        || layer instanceof LazyConnectionDataSourceProxy)
            .toList();
    if (own.isEmpty() || own.stream().anyMatch(TransactionAwareDataSourceProxy.class::isInstance)) {
      throw new Misconfiguration(
          "The DataSource hides a TransactionAwareDataSourceProxy, so Catbird would commit your transactions as its own.",
          "Make that proxy the outermost, or set " + property + " to the name of the pool's bean.");
    }
    requirePostgres(own.get(0), property);
    return new ChosenDataSource(layers, own.get(0));
  }

  private static DataSource find(
      ListableBeanFactory beans, String property, @Nullable String name) {
    List<String> names =
        List.of(BeanFactoryUtils.beanNamesForTypeIncludingAncestors(beans, DataSource.class));
    if (names.isEmpty()) {
      throw none();
    }
    if (name != null) {
      if (!beans.containsBean(name) || !beans.isTypeMatch(name, DataSource.class)) {
        throw new Misconfiguration(
            "%s is \"%s\", but no DataSource bean has that name.".formatted(property, name),
            "Set it to one of " + names + ".");
      }
      return beans.getBean(name, DataSource.class);
    }
    DataSource unique = beans.getBeanProvider(DataSource.class).getIfUnique();
    if (unique == null) {
      throw new Misconfiguration(
          "There are several DataSource beans, and Catbird cannot choose: " + names + ".",
          "Set " + property + " to the name of one, or mark one @Primary.");
    }
    return unique;
  }

  private static Misconfiguration none() {
    return new Misconfiguration(
        "Catbird needs a DataSource bean, and there is none.",
        "Add spring-boot-starter-jdbc and set spring.datasource.url, or set catbird.enabled=false.");
  }

  private static List<DataSource> layersOf(DataSource outermost) {
    List<DataSource> layers = new ArrayList<>();
    DataSource layer = outermost;
    while (layer != null) {
      layers.add(layer);
      layer = layer instanceof DelegatingDataSource proxy ? proxy.getTargetDataSource() : null;
    }
    return List.copyOf(layers);
  }

  private static void requirePostgres(DataSource pool, String property) {
    try (Connection connection = pool.getConnection()) {
      if (!connection.isWrapperFor(PGConnection.class)) {
        throw new Misconfiguration(
            "Catbird needs PostgreSQL and its JDBC driver, but the DataSource leads to %s through %s."
                .formatted(
                    connection.getMetaData().getDatabaseProductName(),
                    connection.getMetaData().getDriverName()),
            "Give spring.datasource.url a jdbc:postgresql: URL, set %s to the name of such a DataSource bean, or set catbird.enabled=false."
                .formatted(property));
      }
    } catch (SQLException e) {
      throw new Misconfiguration(
          "Catbird could not connect to the database: " + e.getMessage(),
          "Start PostgreSQL, or correct the DataSource's URL, user name and password.",
          e);
    }
  }
}
