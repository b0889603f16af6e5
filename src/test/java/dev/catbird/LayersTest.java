package dev.catbird;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.assignableTo;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.io.IOException;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LayersTest {
  private static final String ROOT = "dev.catbird";

  /** Top to bottom. A name stands for its subpackages too, except the root's, which is empty. */
  private static final List<List<String>> LAYERS =
      List.of(
          List.of("cli"),
          List.of("spring", "micrometer", "otel", "testing"),
          List.of("dashboard", "wire", "relay"),
          List.of("http"),
          List.of(""),
          List.of("internal"),
          List.of("internal.store"),
          List.of("job"),
          List.of("stream"),
          List.of("codec", "error"));

  /** The relay has SQL of its own, for the user's outbox table. */
  private static final List<String> MAY_HOLD_SQL = List.of("internal.store", "relay");

  private static final Pattern SQL_LITERAL =
      Pattern.compile(
          "\"\\s*(SELECT|INSERT|UPDATE|DELETE|WITH|CREATE|ALTER|DROP|LOCK|SET|LISTEN|NOTIFY)\\s");

  private static final Path SOURCES = Path.of("src/main/java/dev/catbird");
  private static final Path COMPILED = Path.of("target/classes");
  private static final JavaClasses CLASSES =
      new ClassFileImporter().importPath(COMPILED.resolve("dev"));

  @Test
  void importsPointDownOnly() {
    assertThat(CLASSES.stream().flatMap(type -> type.getDirectDependenciesFromSelf().stream()))
        .filteredOn(use -> use.getTargetClass().getPackageName().startsWith(ROOT))
        .isNotEmpty()
        .filteredOn(use -> layerOf(use.getTargetClass()) < layerOf(use.getOriginClass()))
        .isEmpty();
  }

  @Test
  void everyPackageHasALayer() {
    assertThat(CLASSES).filteredOn(type -> layerOf(type) < 0).isEmpty();
  }

  @Test
  void packagesOfOneLayerFormNoCycle() {
    slices().matching(ROOT + ".(*)..").should().beFreeOfCycles().check(CLASSES);
    slices().matching(ROOT + ".internal.(*)..").should().beFreeOfCycles().check(CLASSES);
  }

  @Test
  void onlyTheStoreRunsStatements() {
    noClasses()
        .that()
        .resideOutsideOfPackages(
            MAY_HOLD_SQL.stream().map(name -> ROOT + "." + name + "..").toArray(String[]::new))
        .should()
        .dependOnClassesThat(
            assignableTo(Statement.class)
                .or(assignableTo(ResultSet.class))
                .or(resideInAnyPackage("org.flywaydb..")))
        .check(CLASSES);
  }

  @Test
  void onlyTheStoreHoldsSql() throws IOException {
    try (Stream<Path> files = Files.walk(SOURCES)) {
      assertThat(files.filter(Files::isRegularFile))
          .filteredOn(file -> MAY_HOLD_SQL.stream().noneMatch(name -> isIn(file, name)))
          .isNotEmpty()
          .allSatisfy(file -> assertThat(file).content().doesNotContainPattern(SQL_LITERAL));
    }
  }

  @Test
  void moduleExportsNothingInternal() {
    ModuleDescriptor module = ModuleFinder.of(COMPILED).findAll().iterator().next().descriptor();

    assertThat(module.exports())
        .extracting(ModuleDescriptor.Exports::source)
        .contains(ROOT)
        .noneMatch(name -> name.contains(".internal"));
  }

  private static boolean isIn(Path file, String packageName) {
    return file.startsWith(SOURCES.resolve(packageName.replace('.', '/')));
  }

  /** The lowest layer that matches, which sets the store apart from the rest of "internal". */
  private static int layerOf(JavaClass type) {
    String name = type.getPackageName();
    return IntStream.range(0, LAYERS.size())
        .filter(i -> LAYERS.get(i).stream().anyMatch(entry -> matches(name, entry)))
        .max()
        .orElse(-1);
  }

  private static boolean matches(String packageName, String entry) {
    return entry.isEmpty()
        ? packageName.equals(ROOT)
        : (packageName + ".").startsWith(ROOT + "." + entry + ".");
  }
}
