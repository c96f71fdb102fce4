// The plain data that crosses process borders. Values of rows always travel as text.

export type * from './profile';
export type * from './reconcile';
export type * from './review';
export type * from './runs';
export type * from './sources';
export type * from './undo';
