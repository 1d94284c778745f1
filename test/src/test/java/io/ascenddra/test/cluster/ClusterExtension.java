package io.ascenddra.test.cluster;

import java.util.Set;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/** Starts the cluster that a class asks for, gives each test a namespace, and stops the cluster when all have run. */
final class ClusterExtension implements BeforeAllCallback, AfterAllCallback, AfterEachCallback, ParameterResolver {
    private static final ExtensionContext.Namespace STORE = ExtensionContext.Namespace.create(ClusterExtension.class);

    @Override
    public void beforeAll(ExtensionContext context) throws InterruptedException {
        Cluster cluster = pool(context).take(context.getRequiredTestClass());
        context.getStore(STORE).put(Cluster.class, cluster);
        cluster.start(ClusterOptions.of(context.getRequiredTestClass()));
    }

    @Override
    public void afterAll(ExtensionContext context) {
        pool(context).release(context.getStore(STORE).remove(Cluster.class, Cluster.class));
    }

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        return Set.of(Cluster.class, Namespace.class)
                .contains(parameter.getParameter().getType());
    }

    @Override
    public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
        Cluster cluster = cluster(context);
        return parameter.getParameter().getType() == Cluster.class
                ? cluster
                : context.getStore(STORE).getOrComputeIfAbsent(Namespace.class, key -> Namespace.create(cluster));
    }

    @Override
    public void afterEach(ExtensionContext context) {
        Namespace namespace = context.getStore(STORE).remove(Namespace.class, Namespace.class);
        if (namespace != null) {
            if (context.getExecutionException().isPresent()) {
                System.err.println(namespace.diagnosis());
            }
            namespace.empty();
        }
    }

    private static Cluster cluster(ExtensionContext context) {
        return context.getStore(STORE).get(Cluster.class, Cluster.class);
    }

    private static ClusterPool pool(ExtensionContext context) {
        return context.getRoot()
                .getStore(STORE)
                .getOrComputeIfAbsent(ClusterPool.class, key -> new ClusterPool(), ClusterPool.class);
    }
}
