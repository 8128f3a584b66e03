// What a column's name says about its role.

const ALWAYS_KEY: RegExp =
  /^(?:id|idx|index|key|row|row[ ._]?(?:names?|num|number|no)|unnamed: 0(?:\.\d+)?|level_0|__index_level_\d+__|\.\.\.1|date|datetime|timestamp|#|.*[ ._-](?:id|date|dt))$/i;
const CAMEL_KEY: RegExp = /[a-z](?:Id|ID)$/;
const LEADING_KEY: RegExp =
  /^(?:no\.?|nr|name|label|sample|subject|patient|participant|obs|gene|symbol|taxon|country|probe|type|year|quarter|month|week|day|period|time|wavelength|wavenumber|wl|lambda|nm|energy|ev|frequency|freq|channel|band|pixel|ppm|mz|m\/z|raman[ _]?shift|2?theta)(?:\s?[[(].*|_(?:[mun]?s|min|h|nm|um|k?ev|k?hz|cm-?1|names?|no))?$/i;

/** Some names mark a key anywhere. Others, such as "time", could be features, and mark one only in the first column. */
export function isKeyName(name: string, isFirst: boolean): boolean {
  return ALWAYS_KEY.test(name) || CAMEL_KEY.test(name) || (isFirst && LEADING_KEY.test(name));
}

/** pandas' 0, 1, 2, R's V1, V2 and the like, which unrelated files share. */
export function isDefaultName(name: string): boolean {
  return /^(?:|\d+|(?:V|X|Var|col|column|unnamed:)[ _]?\d+|x)$/i.test(name);
}
