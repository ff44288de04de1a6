/** What every kind of exposure takes. */
export interface ExposureOptions {
  /**
   * Says that you mean to expose a UI that asks for no password itself.
   *
   * Set it where the gateway authenticates, or where everyone who reaches the host may use the UI.
   *
   * @default false - exposing such a UI is an error
   */
  readonly allowUnauthenticated?: boolean;
  /**
   * Labels of the routing object.
   *
   * @default - only those of the workload
   */
  readonly labels?: { [key: string]: string };
  /**
   * Annotations of the routing object, such as those for cert-manager or an authenticating proxy.
   *
   * @default - none
   */
  readonly annotations?: { [key: string]: string };
}

/** Options of `Exposure.ingress`. */
export interface IngressExposureOptions extends ExposureOptions {
  /**
   * The IngressClass.
   *
   * @default - the cluster's default class
   */
  readonly className?: string;
  /**
   * The name of the Secret with the certificate of an https URL. cert-manager can create it.
   *
   * @default - the controller's default certificate
   */
  readonly tlsSecretName?: string;
}

/** Options of `Exposure.httpRoute`. */
export interface HttpRouteExposureOptions extends ExposureOptions {
  /** The name of the Gateway. Its listener holds the certificate of an https URL. */
  readonly gateway: string;
  /**
   * The namespace of the Gateway.
   *
   * @default - that of the workload
   */
  readonly gatewayNamespace?: string;
  /**
   * The one listener to attach to.
   *
   * @default - every listener that admits the route
   */
  readonly listener?: string;
  /**
   * For a workload with web TLS: the name of a ConfigMap whose `ca.crt` verifies its certificate.
   *
   * @default - none, which is an error for such a workload
   */
  readonly backendCaConfigMapName?: string;
}

/** Options of `Exposure.openShiftRoute`. */
export interface OpenShiftRouteExposureOptions extends ExposureOptions {
  /**
   * For a workload with web TLS: the PEM certificate that verifies its own.
   *
   * @default - OpenShift's service CA
   */
  readonly backendCaCertificate?: string;
}
