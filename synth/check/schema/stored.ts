// The format of schemas/kubernetes/, which scripts/kubernetes-schemas.ts writes.

export interface StoredField {
  /**
   * A scalar such as `int32`, a struct such as `core.v1.PodSpec`, or either after `[]` (list) or `{}` (map).
   * After `()`, a struct may have unknown fields, and any other value may stand in its place.
   */
  readonly type: string;
  readonly required?: boolean;
  readonly enum?: readonly string[];
  /** The fields that tell a list's entries apart. Empty for a set of scalars. */
  readonly keys?: readonly string[];
  /** The first and the last minor release on record that has it. Left out at either end of the record. */
  readonly since?: number;
  readonly until?: number;
}

/** A field that has only a type is stored as that. */
export type StoredFields = Readonly<Record<string, StoredField | string>>;

/** The structs of one group and version, by name. */
export type StoredPackage = Readonly<Record<string, StoredFields>>;

export interface StoredIndex {
  /** Of the format of the whole folder. */
  readonly version: 1;
  /** The minor releases on record, oldest first. */
  readonly releases: readonly number[];
  /** By `apiVersion/Kind`. */
  readonly kinds: StoredFields;
}
