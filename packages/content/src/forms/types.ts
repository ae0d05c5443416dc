/** Text to type, the values to choose, or whether to tick a checkbox. Null leaves the field out. */
export type FormValue = string | number | boolean | null | readonly (string | number)[];
/** By the fields' names. A submit button's name and value press that button. */
export type FormValues = Record<string, FormValue | undefined>;

export interface FormOptions {
  /** A selector for the button to press, or false for none. By default it is the first, as for the Enter key. */
  submit?: string | false;
}

/** A GET has its fields in `url`, and neither headers nor a body. */
export interface FormRequest {
  url: string;
  method: 'GET' | 'POST';
  headers: Record<string, string>;
  body?: Uint8Array;
}
