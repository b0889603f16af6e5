package dev.catbird.kit;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass.Predicates;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.catbird.testing.CatbirdExtension;
import dev.catbird.testing.CatbirdTestConfiguration;
import org.junit.jupiter.api.Test;

class KitDependenciesTest {
  @Test
  void onlyTheExtensionAndTheConfigurationNeedJunitOrSpring() {
    var adapters = Predicates.belongToAnyOf(CatbirdExtension.class, CatbirdTestConfiguration.class);

    noClasses()
        .that(DescribedPredicate.not(adapters))
        .should()
        .dependOnClassesThat(
            adapters.or(Predicates.resideInAnyPackage("org.junit..", "..spring*..")))
        .check(new ClassFileImporter().importPath("target/classes/dev/catbird/testing"));
  }
}
