/** A private value in a text, by UTF-16 offsets. A detector's findings may overlap and come in any order. */
export interface Finding {
  start: number;
  end: number;
  kind: string;
}
