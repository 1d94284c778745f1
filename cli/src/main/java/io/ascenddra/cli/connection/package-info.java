/**
 * Connects to the API server as kubectl would, with fabric8's HTTP client. fabric8's own reading of a kubeconfig is not
 * used: it hides a login plugin's prompt, passes the plugin's arguments through a shell, uses the current context in
 * place of an unknown one, and trusts the system's certificate authorities beside the cluster's.
 */
package io.ascenddra.cli.connection;
