package io.ascenddra.daemon;

import java.io.IOException;
import java.io.InputStream;

/** Answers the JSON that is posted to one path, from many threads at once. */
public interface Route {
    /** Returns what to send as JSON. It must limit how much of the body it keeps, and must not close it. */
    Object answer(InputStream body) throws IOException;

    /** The body of an error response, in the caller's protocol. */
    Object error(int status, String message);
}
