package io.ascenddra.test.cluster;

import static java.util.Comparator.comparing;

import org.junit.jupiter.api.ClassOrderer;
import org.junit.jupiter.api.ClassOrdererContext;

/** Orders test classes so that those which can share a cluster run consecutively. */
public final class ClusterClassOrderer implements ClassOrderer {
    @Override
    public void orderClasses(ClassOrdererContext context) {
        context.getClassDescriptors()
                .sort(comparing(test -> test.findAnnotation(OnCluster.class)
                        .map(Object::toString)
                        .orElse("")));
    }
}
