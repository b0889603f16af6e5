package dev.catbird.support;

import org.apache.kafka.common.test.KafkaClusterTestKit;
import org.apache.kafka.common.test.TestKitNodes;

/** One Kafka broker with its controller, in this process. */
public final class KafkaBroker implements AutoCloseable {
  private final KafkaClusterTestKit cluster;
  private final String servers;

  public KafkaBroker() throws Exception {
    TestKitNodes nodes =
        new TestKitNodes.Builder().setNumBrokerNodes(1).setNumControllerNodes(1).build();
    cluster =
        new KafkaClusterTestKit.Builder(nodes)
            .setConfigProp("auto.create.topics.enable", "false")
            .setConfigProp("offsets.topic.replication.factor", "1")
            .setConfigProp("controlled.shutdown.enable", "false")
            .setConfigProp("broker.heartbeat.interval.ms", "200")
            .setConfigProp("broker.session.timeout.ms", "3000")
            .build();
    cluster.format();
    cluster.startup();
    cluster.waitForReadyBrokers();
    servers = cluster.bootstrapServers();
  }

  public String servers() {
    return servers;
  }

  /** Stops the broker without handing its partitions over. It keeps its port and its logs. */
  public void stop() {
    cluster.brokers().values().forEach(broker -> broker.shutdown());
  }

  public void start() {
    cluster.brokers().values().forEach(broker -> broker.startup());
  }

  @Override
  public void close() throws Exception {
    cluster.close();
  }
}
