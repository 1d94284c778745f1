package io.ascenddra.test;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.Resource;
import java.nio.file.Files;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .importPackages("io.ascenddra");

    @Test
    void modulesUseOnlyWhatIsBelowThem() {
        layeredArchitecture()
                .consideringOnlyDependenciesInLayers()
                .layer("api")
                .definedBy("io.ascenddra.api..")
                .layer("cdi")
                .definedBy("io.ascenddra.cdi..")
                .layer("hdk")
                .definedBy("io.ascenddra.hdk..")
                .layer("daemon")
                .definedBy("io.ascenddra.daemon..")
                .layer("plugin")
                .definedBy("io.ascenddra.plugin..")
                .layer("controller")
                .definedBy("io.ascenddra.controller..")
                .layer("cli")
                .definedBy("io.ascenddra.cli..")
                .whereLayer("cli")
                .mayOnlyAccessLayers("api")
                .whereLayer("api")
                .mayNotAccessAnyLayer()
                .whereLayer("cdi")
                .mayNotAccessAnyLayer()
                .whereLayer("hdk")
                .mayOnlyAccessLayers("api")
                .whereLayer("daemon")
                .mayOnlyAccessLayers("api")
                .whereLayer("plugin")
                .mayOnlyAccessLayers("api", "cdi", "hdk", "daemon")
                .whereLayer("controller")
                .mayOnlyAccessLayers("api", "daemon")
                .check(PRODUCT);
    }

    @Test
    void everyFailedReadIsAKubernetesClientException() {
        noClasses()
                .should()
                .callMethod(Resource.class, "require")
                .because("Stored.require fails as callers expect")
                .check(PRODUCT);
    }

    @Test
    void packagesHaveNoCycles() {
        slices().matching("io.ascenddra.(**)").should().beFreeOfCycles().check(PRODUCT);
    }

    @Test
    void decisionsNeedNoApiServerAndNoClock() {
        noClasses()
                .that()
                .resideInAnyPackage(
                        "..api.fit..",
                        "..controller.demand..",
                        "..controller.layout..",
                        "..controller.offers..",
                        "..controller.rules..",
                        "..controller.steering..",
                        "..controller.slices..")
                .should()
                .dependOnClassesThat()
                .belongToAnyOf(KubernetesClient.class, Files.class)
                .orShould()
                .callMethod(Instant.class, "now")
                .check(PRODUCT);
    }
}
