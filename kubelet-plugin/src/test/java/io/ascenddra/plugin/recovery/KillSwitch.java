package io.ascenddra.plugin.recovery;

import io.ascenddra.hdk.Hdk;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.SecureDirectoryStream;
import java.util.Iterator;
import java.util.regex.Pattern;
import org.mockito.MockedStatic;
import org.mockito.Mockito;
import org.mockito.invocation.InvocationOnMock;

/**
 * Simulates {@code kill -9} at a chosen step: no later step has any effect. A step is an HDK call or a change to a
 * file. An interrupted write leaves half of its bytes.
 */
public final class KillSwitch {
    private static final Pattern CHANGES = Pattern.compile("write|move|delete.*|create.*|set.*");

    private int stepsLeft = Integer.MAX_VALUE;

    private static final class Killed extends Error {}

    public Hdk wrap(Hdk hdk) {
        return (Hdk) Proxy.newProxyInstance(
                Hdk.class.getClassLoader(),
                new Class<?>[] {Hdk.class},
                (proxy, method, arguments) -> call(hdk, method, arguments));
    }

    /** Returns whether the work was killed. It completes if it has at most {@code steps} steps. */
    public boolean killAfter(int steps, Runnable work) {
        stepsLeft = steps;
        MockedStatic<Files> files = Mockito.mockStatic(
                Files.class, Mockito.withSettings().stubOnly().defaultAnswer(this::file));
        try (files) {
            work.run();
            return false;
        } catch (Killed e) {
            return true;
        } finally {
            stepsLeft = Integer.MAX_VALUE;
        }
    }

    private Object call(Hdk hdk, Method method, Object[] arguments) throws Throwable {
        step();
        try {
            return method.invoke(hdk, arguments);
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }

    private Object file(InvocationOnMock call) throws Throwable {
        if (CHANGES.matcher(call.getMethod().getName()).matches()) {
            if (stepsLeft == 0 && call.getArguments().length > 1 && call.getArgument(1) instanceof byte[] bytes) {
                try (OutputStream torn =
                        new FileOutputStream(call.getArgument(0).toString())) {
                    torn.write(bytes, 0, bytes.length / 2);
                }
            }
            step();
        }
        Object result = call.callRealMethod();
        return result instanceof SecureDirectoryStream<?> stream ? plain(stream) : result;
    }

    /** A secure stream deletes files itself, which would hide the steps of a recursive delete from this class. */
    private static <T> DirectoryStream<T> plain(DirectoryStream<T> stream) {
        return new DirectoryStream<>() {
            @Override
            public Iterator<T> iterator() {
                return stream.iterator();
            }

            @Override
            public void close() throws IOException {
                stream.close();
            }
        };
    }

    private void step() {
        if (stepsLeft-- <= 0) {
            throw new Killed();
        }
    }
}
