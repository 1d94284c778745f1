package io.ascenddra.test;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.ascenddra.test.docs.SourceFiles;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceRequest;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceSelector;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.Resource;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArchitectureTest {
    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .importPackages("io.ascenddra");

    /** Each row is a package below {@code io.ascenddra}, and the other product packages that it may use. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            api                    |
            cdi                    |
            hdk                    | api
            allocation             | api
            translation            | api
            daemon                 | api
            plugin                 | api allocation.capacity allocation.request cdi hdk daemon
            controller             | api allocation translation daemon
            cli                    | api allocation translation
            allocation.capacity    | api
            allocation.selector    | api
            allocation.request     | api
            allocation.device      | api allocation.capacity allocation.request
            allocation.match       | api allocation.device allocation.request allocation.selector
            """)
    void aModuleUsesOnlyItsAllowedDependencies(String module, String allowed) {
        useOnly(module, "", allowed);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            metrics     |
            cache       | metrics
            billing     | cache
            steering    | cache
            slices      | cache metrics steering
            collision   | cache metrics
            events      | cache
            extender    |
            plugins     | cache priority
            quota       | cache
            status      | cache
            translation | cache
            priority    | cache metrics
            volcano     | cache quota
            query       | cache
            webhook     | cache query quota translation volcano
            """)
    void aControllerPackageUsesOnlyTheOthersThatItNeeds(String name, String allowed) {
        useOnly(name, "controller.", allowed);
    }

    @Test
    void everyPackageHasAPackageInfo() {
        assertThat(SourceFiles.under(Path.of(System.getProperty("checkout"))).stream()
                        .filter(file -> file.toString().matches(".*/src/main/java/.*[.]java"))
                        .map(Path::getParent)
                        .distinct())
                .isNotEmpty()
                .allSatisfy(folder ->
                        assertThat(folder.resolve("package-info.java")).exists());
    }

    @Test
    void onlyTheParserReadsARequestAndOnlyTheMatcherEvaluatesASelector() {
        noClasses()
                .that()
                .resideOutsideOfPackage("..allocation.request..")
                .should()
                .dependOnClassesThat()
                .belongToAnyOf(DeviceRequest.class, DeviceSelector.class)
                .check(PRODUCT);
        noClasses()
                .that()
                .resideOutsideOfPackage("..allocation.selector..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("dev.cel..")
                .check(PRODUCT);
    }

    @Test
    void everyFailedReadIsAKubernetesClientException() {
        noClasses()
                .should()
                .callMethod(Resource.class, "require")
                .because("ApiObjects.require fails as callers expect")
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
                        "io.ascenddra.allocation..", "io.ascenddra.translation..", "..controller.steering..")
                .should()
                .dependOnClassesThat()
                .belongToAnyOf(KubernetesClient.class, Files.class)
                .orShould()
                .callMethod(Instant.class, "now")
                .check(PRODUCT);
    }

    private static void useOnly(String name, String parent, String allowed) {
        String root = "io.ascenddra." + parent;
        String[] permitted =
                (name + " " + requireNonNullElse(allowed, "")).strip().split(" ", -1);
        noClasses()
                .that()
                .resideInAPackage(root + name + "..")
                .should()
                .dependOnClassesThat(resideInAPackage(root + ".")
                        .and(resideOutsideOfPackages(Stream.of(permitted)
                                .map(other -> root + other + "..")
                                .toArray(String[]::new))))
                .check(PRODUCT);
    }
}
