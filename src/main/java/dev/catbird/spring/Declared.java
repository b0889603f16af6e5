package dev.catbird.spring;

import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.util.ReflectionUtils;

/** The job types or subscriptions that an annotated method can name: beans and static fields. */
record Declared<T>(BeanMethod method, Class<?> kind, Set<T> candidates) {

  static <T> Declared<T> around(
      BeanMethod method, Class<?>[] declaredIn, Class<T> kind, BeanFactory beans) {
    Set<T> candidates = new LinkedHashSet<>(beans.getBeanProvider(kind).stream().toList());
    List<Class<?>> holders = new ArrayList<>(List.of(declaredIn));
    holders.add(method.beanClass());
    for (Class<?> holder : holders) {
      ReflectionUtils.doWithFields(
          holder,
          field -> {
            ReflectionUtils.makeAccessible(field);
            if (kind.isInstance(field.get(null))) {
              candidates.add(kind.cast(field.get(null)));
            }
          },
          field -> Modifier.isStatic(field.getModifiers()) && field.getType() == kind);
    }
    return new Declared<>(method, kind, candidates);
  }

  /** The one that is {@code wanted}, a phrase such as {@code named "x"}. */
  T only(String wanted, Predicate<T> test) {
    List<T> found = candidates.stream().filter(test).toList();
    if (found.isEmpty()) {
      throw new Misconfiguration(
          "%s needs a %s %s, and there is none among %s."
              .formatted(method, kind.getSimpleName(), wanted, candidates),
          "Declare it as a bean or as a static field of that class, or give the annotation the class that has it as declaredIn.");
    }
    if (found.size() > 1) {
      throw new Misconfiguration(
          "%s needs one %s %s, and there are several: %s."
              .formatted(method, kind.getSimpleName(), wanted, found),
          "Give each its own name, and name one in the annotation.");
    }
    return found.get(0);
  }
}
