import type { FieldPacket } from 'mysql2';
import { TEXT, TIMESTAMPTZ } from '../../../sql/types';
import { decimalType } from '../remote-rows';
import { AS_BLOB, AS_JSON, type EncodedColumn, misfit, startsWithDay, textField } from '../spool-rows';

export interface MysqlColumn extends EncodedColumn<Buffer> {
  /** What the server is to add to a value, which makes it send all of it as a plain number. */
  plus?: string;
}

/** A column in the terms of information_schema. */
export interface Declared {
  name: string;
  dataType: string;
  isUnsigned: boolean;
  /** The digits of a decimal, or the bits of a `bit`. */
  precision: number;
  scale: number;
}

const INTEGERS: Record<string, string> = {
  tinyint: 'TINYINT',
  smallint: 'SMALLINT',
  mediumint: 'INTEGER',
  int: 'INTEGER',
  bigint: 'BIGINT',
};
const MOMENTS: Record<string, string> = { date: 'DATE', datetime: 'TIMESTAMP', timestamp: TIMESTAMPTZ };
const BINARY = /binary|blob|geom|point|linestring|polygon|vector/;

const ascii = (bytes: Buffer): string => bytes.toString('latin1');

function momentField(bytes: Buffer): string {
  const text = ascii(bytes);
  return startsWithDay(text) ? text : misfit(text);
}

export function mysqlColumn({ name, dataType, isUnsigned, precision, scale }: Declared): MysqlColumn {
  const plain = { name, encode: ascii };
  const [integer, moment] = [INTEGERS[dataType], MOMENTS[dataType]];
  if (integer) return { ...plain, type: `${isUnsigned ? 'U' : ''}${integer}` };
  if (moment) return { name, type: moment, encode: momentField };
  if (BINARY.test(dataType)) return { name, type: 'BLOB', encode: (bytes) => bytes.toString('hex'), ...AS_BLOB };
  switch (dataType) {
    case 'decimal':
      // `zerofill` pads it.
      return { name, ...decimalType(precision, scale), encode: (bytes) => ascii(bytes).replace(/^0+(?=\d)/, '') };
    case 'float':
    case 'double':
      // By itself a `float` is sent with six digits, and a `double(10, 2)` with two places.
      return { ...plain, type: dataType.toUpperCase(), plus: '0e0' };
    case 'bit':
      return { ...plain, type: precision === 1 ? 'BOOLEAN' : 'UBIGINT', plus: '0' };
    case 'year':
      return { ...plain, type: 'SMALLINT' };
    case 'time':
      // It runs from -838 to 838 hours.
      return { ...plain, type: 'INTERVAL' };
    case 'uuid':
      return { ...plain, type: 'UUID' };
    case 'json':
      return { name, type: 'JSON', encode: textField, ...AS_JSON };
    default:
      return { name, type: dataType === 'null' ? undefined : TEXT, encode: textField };
  }
}

/** By the numbers of the protocol. All others are strings. */
const DATA_TYPES: Record<number, string> = {
  ...{ 0: 'decimal', 1: 'tinyint', 2: 'smallint', 3: 'int', 4: 'float', 5: 'double', 6: 'null', 7: 'timestamp' },
  ...{ 8: 'bigint', 9: 'mediumint', 10: 'date', 11: 'time', 12: 'datetime', 13: 'year', 14: 'date', 16: 'bit' },
  ...{ 245: 'json', 246: 'decimal' },
};
const UNSIGNED_FLAG = 32;
const BINARY_CHARACTER_SET = 63;

export function declaredOf(field: FieldPacket): Declared {
  const { name, columnType = -1, columnLength = 0, decimals: scale, characterSet } = field;
  const string = characterSet === BINARY_CHARACTER_SET ? 'blob' : 'text';
  const dataType = DATA_TYPES[columnType] ?? field.extendedFormat ?? field.extendedTypeName ?? string;
  const isUnsigned = (Number(field.flags) & UNSIGNED_FLAG) !== 0;
  // A decimal's length counts its point and its sign.
  const precision = dataType === 'decimal' ? columnLength - Number(scale > 0) - Number(!isUnsigned) : columnLength;
  return { name, dataType, isUnsigned, precision, scale };
}
