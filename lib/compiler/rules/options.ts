export interface RuleOptions {
  /** Of Prometheus, such as `3.5.3` or `v2.53.0`. */
  readonly version: string;
  /** The values of `--enable-feature`. `'unknown'` assumes them all, for a Prometheus that lives elsewhere. */
  readonly features?: readonly string[] | 'unknown';
  /** The global `metric_name_validation_scheme` is `legacy`. */
  readonly legacyNames?: boolean;
  /** Forced on every selector and every rule. Leave it out for an object that is excluded from enforcement. */
  readonly enforcedLabel?: EnforcedLabel;
}

export interface EnforcedLabel {
  readonly name: string;
  readonly value: string;
}
