/** What the text of a dump leaves out and a target or a user may know. */
export interface Assumptions {
  /** What the retired `discard` means. Unset, it demotes only if the shader it is compared with does. */
  discardIsDemote?: boolean;
  /** Whether compute dispatches have a base workgroup. Unset, they do if both shaders read it. */
  hasBaseWorkgroupId?: boolean;
  /** The same for the global invocation offset. */
  hasBaseGlobalInvocationId?: boolean;
  /** Unset, it varies from input to input, within what the header allows. */
  subgroupSize?: number;
}
