package io.ascenddra.test.cluster;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Runs a class's tests on the local cluster. A test may take the {@link Cluster}, and a {@link Namespace} of its own
 * that is emptied afterwards. Classes with the same options share one cluster.
 */
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
@ExtendWith(ClusterExtension.class)
public @interface OnCluster {
    String chips() default "8x910B4";

    /** The release, such as {@code 1.37}; empty for the one that the run was started with. */
    String kubernetes() default "";

    boolean gates() default true;

    /** A file of chart values, from the root of the checkout. */
    String values() default "";
}
