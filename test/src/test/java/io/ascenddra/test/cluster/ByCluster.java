package io.ascenddra.test.cluster;

import static java.util.Comparator.comparing;

import org.junit.jupiter.api.ClassOrderer;
import org.junit.jupiter.api.ClassOrdererContext;

/** Runs the classes that can share a cluster one after another. */
public final class ByCluster implements ClassOrderer {
    @Override
    public void orderClasses(ClassOrdererContext context) {
        context.getClassDescriptors()
                .sort(comparing(test -> test.findAnnotation(OnCluster.class)
                        .map(Object::toString)
                        .orElse("")));
    }
}
