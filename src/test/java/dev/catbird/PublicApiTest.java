package dev.catbird;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.lang.module.ModuleReader;
import java.lang.module.ModuleReference;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.util.ClassUtils;

/** What is released has to be kept, so nothing joins or leaves the API unnoticed. */
class PublicApiTest {
  private static final Path COMPILED = Path.of("target/classes");
  private static final Path LISTING = Path.of("src/test/resources/public-api.txt");
  private static final Path FOUND = Path.of("target/public-api.txt");

  /** What every class or enum has. */
  private static final Set<String> IMPLIED =
      Set.of("equals", "hashCode", "toString", "values", "valueOf");

  @Test
  void theApiIsTheOneListed() throws IOException {
    Files.write(FOUND, api().flatMap(PublicApiTest::describe).toList());

    assertThat(FOUND)
        .as("If the change is meant, copy %s to %s", FOUND, LISTING)
        .hasSameTextualContentAs(LISTING);
  }

  @Test
  void theApiNamesNothingInternal() throws IOException {
    assertThat(api().flatMap(PublicApiTest::declarations))
        .isNotEmpty()
        .noneMatch(line -> line.contains(".internal."));
  }

  private static Stream<Class<?>> api() throws IOException {
    ModuleReference module = ModuleFinder.of(COMPILED).findAll().iterator().next();
    List<String> exported =
        module.descriptor().exports().stream().map(ModuleDescriptor.Exports::source).toList();
    try (ModuleReader files = module.open()) {
      return files
          .list()
          .filter(file -> file.endsWith(".class") && !file.endsWith("-info.class"))
          .map(file -> file.replace(".class", "").replace('/', '.'))
          .filter(name -> exported.contains(name.substring(0, name.lastIndexOf('.'))))
          .sorted()
          .<Class<?>>map(name -> ClassUtils.resolveClassName(name, null))
          .filter(PublicApiTest::isReachable)
          .toList()
          .stream();
    }
  }

  private static boolean isReachable(Class<?> type) {
    return isVisible(type.getModifiers())
        && (type.getEnclosingClass() == null || isReachable(type.getEnclosingClass()));
  }

  private static boolean isVisible(int modifiers) {
    return Modifier.isPublic(modifiers) || Modifier.isProtected(modifiers);
  }

  /** A type and its members, without the packages and the words that say nothing to a caller. */
  private static Stream<String> describe(Class<?> type) {
    return Stream.concat(
        Stream.of(type.getName()),
        declarations(type)
            .map(line -> line.replace(type.getName() + ".", ""))
            .map(line -> line.replaceAll("\\b([a-z]+\\.)+|\\b(public|synchronized|sealed) ", ""))
            .map(line -> "  " + line));
  }

  private static Stream<String> declarations(Class<?> type) {
    String supertypes =
        Stream.concat(
                Stream.ofNullable(type.getGenericSuperclass()).filter(t -> t != Object.class),
                Arrays.stream(type.getGenericInterfaces()))
            .map(supertype -> " : " + supertype.getTypeName())
            .collect(Collectors.joining());
    Stream<String> members =
        Stream.<Member[]>of(
                type.getDeclaredFields(), type.getDeclaredConstructors(), type.getDeclaredMethods())
            .flatMap(Arrays::stream)
            .filter(member -> isVisible(member.getModifiers()) && !member.isSynthetic())
            .filter(member -> !IMPLIED.contains(member.getName()))
            .sorted(Comparator.comparing(Member::getName).thenComparing(PublicApiTest::signature))
            .map(PublicApiTest::signature);
    return Stream.concat(Stream.of(type.toGenericString() + supertypes), members);
  }

  private static String signature(Member member) {
    return member instanceof Field field
        ? field.toGenericString()
        : ((Executable) member).toGenericString();
  }
}
