import type { Place } from '../sources/place';
import type { Warehouse } from '../warehouse/warehouse';
import type { Edition } from './edition';

/** What an undo changed. The journal no longer has that afterwards. */
export interface Undone {
  /** The version that was taken back, and a query of the keys whose rows differ from it. */
  version: string;
  keys: string;
}

/** One load, to be published to one target. */
export interface Job {
  warehouse: Warehouse;
  place: Place;
  load: string;
  /** Absent once the load's first run is taken back, and it has no table. */
  edition: Edition | undefined;
  /** Whether a target that is someone else's may be taken over. */
  force: boolean;
  undone?: Undone;
}

/** What was done, to follow "Published to …: ". Nothing where the target was up to date. */
export type Done = string | undefined;
