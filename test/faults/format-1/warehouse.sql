-- A warehouse of format 1, as Loadspec 0.1.0 left it: a run, an approval, a rejection, and a run with the later files.
-- It stands for users' warehouses, so it is never changed or made again.
CREATE SCHEMA _loadspec;

CREATE TABLE log("event" VARCHAR, _row BIGINT, _run INTEGER, _delivery INTEGER, _hash UBIGINT);
INSERT INTO log VALUES
  ('opened', 1, 1, 3, NULL),
  ('opened', 2, 1, 3, NULL),
  ('closed', 5, 4, 6, NULL);

CREATE TABLE orders(id BIGINT, "day" DATE, item VARCHAR, amount DECIMAL(6,2), price BIGINT, _row BIGINT, _run INTEGER, _delivery INTEGER, _hash UBIGINT);
INSERT INTO orders VALUES
  (4, '2025-01-03', 'pen', 40.00, 3, 11, 4, 2, NULL),
  (1, '2025-02-02', 'pen', 11.00, 3, 15, 4, 5, NULL);

CREATE TABLE orders_history(id BIGINT, "day" DATE, item VARCHAR, amount DECIMAL(6,2), price BIGINT, valid_from TIMESTAMP, valid_to TIMESTAMP, _row BIGINT, _run INTEGER);
INSERT INTO orders_history VALUES
  (4, '2025-01-03', 'pen', 40.00, 3, '2025-01-03 00:00:00', NULL, 11, 4),
  (1, '2025-01-02', 'pen', 10.00, 3, '2025-01-02 00:00:00', '2025-02-02 00:00:00', 6, 4),
  (1, '2025-02-02', 'pen', 11.00, 3, '2025-02-02 00:00:00', NULL, 15, 4),
  (2, '2025-01-02', 'ink', 20.00, NULL, '2025-01-02 00:00:00', '2025-02-02 00:00:00', 7, 4);

CREATE TABLE products(item VARCHAR, price BIGINT, _row BIGINT, _run INTEGER, _delivery INTEGER, _hash UBIGINT);
INSERT INTO products VALUES
  ('pen', 3, 3, 4, 4, 13962692297820338076),
  ('pad', 7, 4, 4, 4, 12557193307882129299);

CREATE TABLE products_history(item VARCHAR, price BIGINT, valid_from TIMESTAMP, valid_to TIMESTAMP, _row BIGINT, _run INTEGER);
INSERT INTO products_history VALUES
  ('pad', 7, '2025-02-01 00:00:00', NULL, 4, 4),
  ('ink', 5, '2025-01-01 00:00:00', '2025-02-01 00:00:00', 2, 4),
  ('pen', 2, '2025-01-01 00:00:00', '2025-02-01 00:00:00', 1, 4),
  ('pen', 3, '2025-02-01 00:00:00', NULL, 3, 4);

CREATE TABLE _loadspec.decisions("load" VARCHAR, review_id VARCHAR, verdict VARCHAR, applied BOOLEAN, decided_by VARCHAR, decided_at TIMESTAMP, note VARCHAR, "before" JSON, "after" JSON, _run INTEGER);
INSERT INTO _loadspec.decisions VALUES
  ('orders', '454c096139a44df2', 'approve', true, 'reviewer', '2027-01-02 12:32:45.782', 'From the invoice', '{"amount":"n/a","day":"2025-01-03","id":"4","item":"pen"}', '{"day":"2025-01-03","id":"4","item":"pen","amount":"40"}', 2),
  ('orders', 'd91a364bd48a1019', 'reject', true, 'reviewer', '2027-01-02 12:32:46.845', NULL, '{"amount":"900","day":"2025-01-04","id":"5","item":"ink"}', '{"amount":"900","day":"2025-01-04","id":"5","item":"ink"}', 3);

CREATE TABLE _loadspec.deliveries(id INTEGER, "load" VARCHAR, _run INTEGER, "role" VARCHAR, "name" VARCHAR, path VARCHAR, file_date TIMESTAMP, size BIGINT, stamp VARCHAR, digest VARCHAR, reading VARCHAR, status VARCHAR, "columns" VARCHAR[], "rows" BIGINT, first_row VARCHAR, all_rows VARCHAR, overwrites BOOLEAN);
INSERT INTO _loadspec.deliveries VALUES
  (1, 'products', 1, 'rows', 'products_2025-01-01.csv', 'products_2025-01-01.csv', '2025-01-01 00:00:00', 23, '23:1798893157568934726:1798893157568934726', '53749402b0fab6246f179ce948fd9d1e4950a01c462110aa5ea2a86cd2dd6393', '936361db2c25c679', 'loaded', '[item, price]', 0, NULL, NULL, false),
  (2, 'orders', 1, 'rows', 'orders_1.csv', 'orders_1.csv', NULL, 122, '122:1798893157568934726:1798893157568934726', '704c56085ce5ef2525b876093691d842e7cad7938f3ffc4e7c96118ccf79b7e1', 'b0b37428970a63a7', 'loaded', '[id, day, item, amount]', 5, NULL, NULL, false),
  (3, 'log', 1, 'rows', 'log.csv', 'log.csv', NULL, 20, '20:1798893157568934726:1798893157568934726', '614c03788fb1521003d7ad6d74d733f28498d300c98f706fc769c5be5350f7b6', '11c4a7a2eea63d89', 'loaded', '[event]', 2, '6703673874116321388', '6764638988363571842', false),
  (4, 'products', 4, 'rows', 'products_2025-02-01.csv', 'products_2025-02-01.csv', '2025-02-01 00:00:00', 23, '23:1798893167051732727:1798893167051732727', '01e511b521b43cd930ba4ed458521bc55af2dfd86d7c06e248a5be71ca744280', '936361db2c25c679', 'loaded', '[item, price]', 0, NULL, NULL, false),
  (5, 'orders', 4, 'rows', 'orders_2.csv', 'orders_2.csv', NULL, 58, '58:1798893167051732727:1798893167051732727', '5ad6ba18bd1eb9f29cfc24a5e066831a17fe7817c5461e9762d81314c5628077', 'b0b37428970a63a7', 'loaded', '[id, day, item, amount]', 2, NULL, NULL, false),
  (6, 'log', 4, 'rows', 'log.csv', 'log.csv', NULL, 27, '27:1798893167051732727:1798893167051732727', '79628eb3b0f402d7c6d6ff093a317d2cc1faf6b8afc2518fabeca485f4be5b19', '11c4a7a2eea63d89', 'loaded', '[event]', 3, '6703673874116321388', '11929140972069489624', false);

CREATE TABLE _loadspec.exports("load" VARCHAR, review_id VARCHAR);
INSERT INTO _loadspec.exports VALUES
  ('orders', '814ac698566a7ce9'),
  ('orders', '454c096139a44df2'),
  ('orders', 'd91a364bd48a1019');

CREATE TABLE _loadspec.format("version" INTEGER);
INSERT INTO _loadspec.format VALUES
  (1);

CREATE TABLE _loadspec."log:held"(_delivery INTEGER, _hash UBIGINT);
INSERT INTO _loadspec."log:held" VALUES
  (3, 6703673874116321388),
  (3, 6703673874116321388),
  (6, 6703673874116321388),
  (6, 6703673874116321388),
  (6, 9512289790956507243);

CREATE TABLE _loadspec."log:trapped"(id VARCHAR, status VARCHAR, rules VARCHAR[], problems VARCHAR, offending VARCHAR[], "content" JSON, occurrences BIGINT, "key" VARCHAR[], date VARCHAR, part VARCHAR, line BIGINT, evidence STRUCT(digest VARCHAR, waivable BOOLEAN, "columns" VARCHAR[])[], corrections JSON, copies JSON[], alias VARCHAR, closed_by VARCHAR, note VARCHAR, decided_by VARCHAR, _delivery INTEGER, _hash UBIGINT, _run INTEGER);

CREATE TABLE _loadspec."orders:held"(_delivery INTEGER, _hash UBIGINT);
INSERT INTO _loadspec."orders:held" VALUES
  (2, 8018014789474675405),
  (2, 15838137042618510873),
  (2, 17848512245240341177),
  (2, 18015361377078936529),
  (2, 13785206565066659709),
  (5, 16619921392750348019),
  (5, 18319342754116056036);

CREATE TABLE _loadspec."orders:journal:history:d55c156b"(_until INTEGER, id BIGINT, "day" DATE, item VARCHAR, amount DECIMAL(6,2), price BIGINT, valid_from TIMESTAMP, valid_to TIMESTAMP, _row BIGINT, _run INTEGER);
INSERT INTO _loadspec."orders:journal:history:d55c156b" VALUES
  (4, 1, '2025-01-02', 'pen', 10.00, 2, '2025-01-02 00:00:00', NULL, 6, 1),
  (4, 2, '2025-01-02', 'ink', 20.00, 5, '2025-01-02 00:00:00', NULL, 7, 1),
  (4, 4, '2025-01-03', 'pen', 40.00, 2, '2025-01-03 00:00:00', NULL, 11, 2);

CREATE TABLE _loadspec."orders:journal:rows:5d20a779"(_until INTEGER, id BIGINT, "day" DATE, item VARCHAR, amount DECIMAL(6,2), price BIGINT, _row BIGINT, _run INTEGER, _delivery INTEGER, _hash UBIGINT);
INSERT INTO _loadspec."orders:journal:rows:5d20a779" VALUES
  (4, 1, '2025-01-02', 'pen', 10.00, 2, 6, 1, 2, NULL),
  (4, 2, '2025-01-02', 'ink', 20.00, 5, 7, 1, 2, NULL),
  (4, 4, '2025-01-03', 'pen', 40.00, 2, 11, 2, 2, NULL);

CREATE TABLE _loadspec."orders:journal:trapped:ee8485c8"(_until INTEGER, id VARCHAR, status VARCHAR, rules VARCHAR[], problems VARCHAR, offending VARCHAR[], "content" JSON, occurrences BIGINT, "key" VARCHAR[], date VARCHAR, part VARCHAR, line BIGINT, evidence STRUCT(digest VARCHAR, waivable BOOLEAN, "columns" VARCHAR[])[], corrections JSON, copies JSON[], alias VARCHAR, closed_by VARCHAR, note VARCHAR, decided_by VARCHAR, _delivery INTEGER, _hash UBIGINT, _run INTEGER);
INSERT INTO _loadspec."orders:journal:trapped:ee8485c8" VALUES
  (2, '454c096139a44df2', 'pending', '[invalid_amount]', 'amount is "n/a", which is not a number with at most 4 digits before the decimal mark and 2 after it', '[amount]', '{"amount":"n/a","day":"2025-01-03","id":"4","item":"pen"}', 1, '[4]', '2025-01-03', NULL, 5, '[{''digest'': 3b73fa052a7a6165, ''waivable'': false, ''columns'': [amount]}]', NULL, NULL, NULL, NULL, NULL, NULL, 2, 18015361377078936529, 1),
  (3, 'd91a364bd48a1019', 'pending', '[large]', 'It is true that amount > 100', '[amount]', '{"amount":"900","day":"2025-01-04","id":"5","item":"ink"}', 1, '[5]', '2025-01-04', NULL, 6, '[{''digest'': 3b352089fc0ea36f, ''waivable'': true, ''columns'': [amount]}]', NULL, NULL, NULL, NULL, NULL, NULL, 2, 13785206565066659709, 1);

CREATE TABLE _loadspec."orders:removed"(id BIGINT, "day" DATE, item VARCHAR, amount DECIMAL(6,2), price BIGINT, _row BIGINT, _run INTEGER, _delivery INTEGER, _hash UBIGINT, _marked BOOLEAN);
INSERT INTO _loadspec."orders:removed" VALUES
  (2, '2025-02-02', NULL, NULL, NULL, 16, 4, 5, NULL, true);

CREATE TABLE _loadspec."orders:trapped"(id VARCHAR, status VARCHAR, rules VARCHAR[], problems VARCHAR, offending VARCHAR[], "content" JSON, occurrences BIGINT, "key" VARCHAR[], date VARCHAR, part VARCHAR, line BIGINT, evidence STRUCT(digest VARCHAR, waivable BOOLEAN, "columns" VARCHAR[])[], corrections JSON, copies JSON[], alias VARCHAR, closed_by VARCHAR, note VARCHAR, decided_by VARCHAR, _delivery INTEGER, _hash UBIGINT, _run INTEGER);
INSERT INTO _loadspec."orders:trapped" VALUES
  ('814ac698566a7ce9', 'pending', '[large]', 'It is true that amount > 100', '[amount]', '{"amount":"500","day":"2025-01-03","id":"3","item":"pen"}', 1, '[3]', '2025-01-03', NULL, 4, '[{''digest'': 2affee4451a1c44c, ''waivable'': true, ''columns'': [amount]}]', NULL, NULL, NULL, NULL, NULL, NULL, 2, 17848512245240341177, 1),
  ('454c096139a44df2', 'approved', '[invalid_amount]', 'amount is "n/a", which is not a number with at most 4 digits before the decimal mark and 2 after it', '[amount]', '{"amount":"n/a","day":"2025-01-03","id":"4","item":"pen"}', 1, '[4]', '2025-01-03', NULL, 5, '[{''digest'': 3b73fa052a7a6165, ''waivable'': false, ''columns'': [amount]}]', '{"amount":"40"}', NULL, NULL, NULL, 'From the invoice', 'reviewer', 2, 18015361377078936529, 2),
  ('d91a364bd48a1019', 'rejected', '[large]', 'It is true that amount > 100', '[amount]', '{"amount":"900","day":"2025-01-04","id":"5","item":"ink"}', 1, '[5]', '2025-01-04', NULL, 6, '[{''digest'': 3b352089fc0ea36f, ''waivable'': true, ''columns'': [amount]}]', NULL, NULL, NULL, NULL, NULL, 'reviewer', 2, 13785206565066659709, 3);

CREATE TABLE _loadspec."products:journal:history:a31fa10d"(_until INTEGER, item VARCHAR, price BIGINT, valid_from TIMESTAMP, valid_to TIMESTAMP, _row BIGINT, _run INTEGER);
INSERT INTO _loadspec."products:journal:history:a31fa10d" VALUES
  (4, 'pen', 2, '2025-01-01 00:00:00', NULL, 1, 1),
  (4, 'ink', 5, '2025-01-01 00:00:00', NULL, 2, 1);

CREATE TABLE _loadspec."products:journal:rows:1f629e52"(_until INTEGER, item VARCHAR, price BIGINT, _row BIGINT, _run INTEGER, _delivery INTEGER, _hash UBIGINT);
INSERT INTO _loadspec."products:journal:rows:1f629e52" VALUES
  (4, 'pen', 2, 1, 1, 1, 5432231792271217469),
  (4, 'ink', 5, 2, 1, 1, 8212913642210273031);

CREATE TABLE _loadspec."products:trapped"(id VARCHAR, status VARCHAR, rules VARCHAR[], problems VARCHAR, offending VARCHAR[], "content" JSON, occurrences BIGINT, "key" VARCHAR[], date VARCHAR, part VARCHAR, line BIGINT, evidence STRUCT(digest VARCHAR, waivable BOOLEAN, "columns" VARCHAR[])[], corrections JSON, copies JSON[], alias VARCHAR, closed_by VARCHAR, note VARCHAR, decided_by VARCHAR, _delivery INTEGER, _hash UBIGINT, _run INTEGER);

CREATE TABLE _loadspec.runs(run INTEGER, spec VARCHAR, "load" VARCHAR, started_at TIMESTAMP, status VARCHAR, undo VARCHAR, report JSON);
INSERT INTO _loadspec.runs VALUES
  (1, 't.load', 'products', '2027-01-02 12:32:40.559', 'ok', 'possible', '{"name":"products","status":"ok","error":null,"notices":[],"counts":{"read":2,"inserted":2,"updated":0,"unchanged":0,"superseded":0,"skipped":0,"trapped":0,"rejected":0,"delete_marks":0,"deleted":0,"released":0,"warned":0,"pending":0,"rows":2},"traps":[],"warnings":[],"seconds":0.83}'),
  (1, 't.load', 'orders', '2027-01-02 12:32:40.559', 'ok', 'possible', '{"name":"orders","status":"ok","error":null,"notices":[],"counts":{"read":5,"inserted":2,"updated":0,"unchanged":0,"superseded":0,"skipped":0,"trapped":3,"rejected":0,"delete_marks":0,"deleted":0,"released":0,"warned":0,"pending":3,"rows":2},"traps":[{"rule":"large","rows":2},{"rule":"invalid_amount","rows":1}],"warnings":[],"seconds":3.061}'),
  (1, 't.load', 'log', '2027-01-02 12:32:40.559', 'ok', 'possible', '{"name":"log","status":"ok","error":null,"notices":[],"counts":{"read":2,"inserted":2,"updated":0,"unchanged":0,"superseded":0,"skipped":0,"trapped":0,"rejected":0,"delete_marks":0,"deleted":0,"released":0,"warned":0,"pending":0,"rows":2},"traps":[],"warnings":[],"seconds":0.163}'),
  (2, 't.load', 'orders', '2027-01-02 12:32:45.782', 'ok', 'possible', '{"name":"orders","status":"ok","error":null,"notices":[],"counts":{"read":0,"inserted":0,"updated":0,"unchanged":0,"superseded":0,"skipped":0,"trapped":0,"rejected":0,"delete_marks":0,"deleted":0,"released":0,"warned":0,"pending":2,"rows":3},"traps":[],"warnings":[],"decided":{"approved":1,"rejected":0},"seconds":0.269}'),
  (3, 't.load', 'orders', '2027-01-02 12:32:46.845', 'ok', 'possible', '{"name":"orders","status":"ok","error":null,"notices":[],"counts":{"read":0,"inserted":0,"updated":0,"unchanged":0,"superseded":0,"skipped":0,"trapped":0,"rejected":0,"delete_marks":0,"deleted":0,"released":0,"warned":0,"pending":1,"rows":3},"traps":[],"warnings":[],"decided":{"approved":0,"rejected":1},"seconds":0.083}'),
  (4, 't.load', 'products', '2027-01-02 12:32:49.59', 'ok', 'possible', '{"name":"products","status":"ok","error":null,"notices":[],"counts":{"read":2,"inserted":1,"updated":1,"unchanged":0,"superseded":0,"skipped":0,"trapped":0,"rejected":0,"delete_marks":0,"deleted":1,"released":0,"warned":0,"pending":0,"rows":2},"traps":[],"warnings":[],"seconds":0.128}'),
  (4, 't.load', 'orders', '2027-01-02 12:32:49.59', 'ok', 'possible', '{"name":"orders","status":"ok","error":null,"notices":["A linked table has changed, and 3 stored rows with it."],"counts":{"read":2,"inserted":0,"updated":1,"unchanged":0,"superseded":0,"skipped":0,"trapped":0,"rejected":0,"delete_marks":1,"deleted":1,"released":0,"warned":0,"pending":1,"rows":2},"traps":[],"warnings":[],"seconds":0.401}'),
  (4, 't.load', 'log', '2027-01-02 12:32:49.59', 'ok', 'possible', '{"name":"log","status":"ok","error":null,"notices":[],"counts":{"read":1,"inserted":1,"updated":0,"unchanged":0,"superseded":0,"skipped":0,"trapped":0,"rejected":0,"delete_marks":0,"deleted":0,"released":0,"warned":0,"pending":0,"rows":3},"traps":[],"warnings":[],"seconds":0.09}');

CREATE TABLE _loadspec.states("load" VARCHAR, _run INTEGER, state JSON);
INSERT INTO _loadspec.states VALUES
  ('products', 1, '{"key":[{"name":"item","formula":"","optional":false}],"columns":[{"name":"item","habits":{},"header":"item","type":"VARCHAR"},{"name":"price","habits":{},"header":"price","type":"BIGINT"}],"since":0,"snapshot":[1],"keyList":[],"waitingDeletes":0,"nextRow":3,"has":{"history":true,"keptHistory":true},"journals":[],"versions":[1],"seen":{},"lastNews":"2027-01-02T12:32:40.559Z","owner":"t.load","meaning":"46544ff103a630ce","strategy":"mirror","path":"products_{%Y-%m-%d}.csv"}'),
  ('orders', 1, '{"key":[{"name":"id","formula":"","optional":false}],"columns":[{"name":"id","habits":{},"header":"id","type":"BIGINT"},{"name":"day","habits":{},"header":"day","type":"DATE"},{"name":"item","habits":{},"header":"item","type":"VARCHAR"},{"name":"amount","habits":{"isSpelled":true},"header":"amount","type":"DECIMAL(6,2)"},{"name":"price","habits":{},"formula":"e62650a5ab571c59","type":"BIGINT"}],"since":0,"snapshot":[],"keyList":[],"waitingDeletes":0,"nextRow":11,"has":{"history":true,"held":true,"removed":true,"keptHistory":true},"journals":[],"versions":[1],"seen":{"products":"1"},"lastNews":"2027-01-02T12:32:40.559Z","owner":"t.load","meaning":"295e299d167d6c7c","strategy":"upsert","path":"orders_*.csv"}'),
  ('log', 1, '{"key":[],"columns":[{"name":"event","habits":{},"header":"event","type":"VARCHAR"}],"since":0,"snapshot":[],"keyList":[],"waitingDeletes":0,"nextRow":3,"has":{"held":true},"journals":[],"versions":[1],"seen":{},"lastNews":"2027-01-02T12:32:40.559Z","owner":"t.load","meaning":"e7a0327327c34ac5","strategy":"append","path":"log.csv"}'),
  ('orders', 2, '{"key":[{"name":"id","formula":"","optional":false}],"columns":[{"name":"id","habits":{},"header":"id","type":"BIGINT"},{"name":"day","habits":{},"header":"day","type":"DATE"},{"name":"item","habits":{},"header":"item","type":"VARCHAR"},{"name":"amount","habits":{"isSpelled":true},"header":"amount","type":"DECIMAL(6,2)"},{"name":"price","habits":{},"formula":"e62650a5ab571c59","type":"BIGINT"}],"since":0,"snapshot":[],"keyList":[],"waitingDeletes":0,"nextRow":12,"has":{"history":true,"held":true,"removed":true,"keptHistory":true,"decisions":true},"journals":["journal:trapped:ee8485c8","journal:history:d55c156b"],"versions":[1,2],"seen":{"products":"1"},"lastNews":"2027-01-02T12:32:40.559Z","owner":"t.load","meaning":"295e299d167d6c7c","strategy":"upsert","path":"orders_*.csv"}'),
  ('products', 4, '{"key":[{"name":"item","formula":"","optional":false}],"columns":[{"name":"item","habits":{},"header":"item","type":"VARCHAR"},{"name":"price","habits":{},"header":"price","type":"BIGINT"}],"since":0,"snapshot":[4],"keyList":[],"waitingDeletes":0,"nextRow":5,"has":{"history":true,"keptHistory":true},"journals":["journal:rows:1f629e52","journal:history:a31fa10d"],"versions":[1,4],"seen":{},"lastNews":"2027-01-02T12:32:49.590Z","owner":"t.load","meaning":"46544ff103a630ce","strategy":"mirror","path":"products_{%Y-%m-%d}.csv"}'),
  ('orders', 4, '{"key":[{"name":"id","formula":"","optional":false}],"columns":[{"name":"id","habits":{},"header":"id","type":"BIGINT"},{"name":"day","habits":{},"header":"day","type":"DATE"},{"name":"item","habits":{},"header":"item","type":"VARCHAR"},{"name":"amount","habits":{"isSpelled":true},"header":"amount","type":"DECIMAL(6,2)"},{"name":"price","habits":{},"formula":"e62650a5ab571c59","type":"BIGINT"}],"since":0,"snapshot":[],"keyList":[],"waitingDeletes":0,"nextRow":18,"has":{"history":true,"held":true,"removed":true,"keptHistory":true,"decisions":true},"journals":["journal:trapped:ee8485c8","journal:history:d55c156b","journal:rows:5d20a779"],"versions":[1,2,4],"seen":{"products":"4"},"lastNews":"2027-01-02T12:32:49.590Z","owner":"t.load","meaning":"295e299d167d6c7c","strategy":"upsert","path":"orders_*.csv"}'),
  ('log', 4, '{"key":[],"columns":[{"name":"event","habits":{},"header":"event","type":"VARCHAR"}],"since":0,"snapshot":[],"keyList":[],"waitingDeletes":0,"nextRow":6,"has":{"held":true},"journals":[],"versions":[1,4],"seen":{},"lastNews":"2027-01-02T12:32:49.590Z","owner":"t.load","meaning":"e7a0327327c34ac5","strategy":"append","path":"log.csv"}');

CREATE TABLE _loadspec.workbooks(path VARCHAR, stamp VARCHAR);
INSERT INTO _loadspec.workbooks VALUES
  ('review/orders_2027-01-02.xlsx', '5692:1798893165027732741:1798893165043089889 for log, orders, products');

CREATE VIEW log_trapped AS SELECT (t."content" ->> '/event') AS "event", (t."content" ->> '/_text') AS _text, t.id AS _review_id, t.status AS _status, array_to_string(t.rules, ', ') AS _rules, t.problems AS _problems, d.path AS _file, t.line AS _line, t.occurrences AS _occurrences, t.corrections AS _corrections, t.note AS _note, t.decided_by AS _decided_by FROM (_loadspec."log:trapped" AS t LEFT JOIN _loadspec.deliveries AS d ON ((d.id = t._delivery)));

CREATE VIEW orders_trapped AS SELECT (t."content" ->> '/id') AS id, (t."content" ->> '/day') AS "day", (t."content" ->> '/item') AS item, (t."content" ->> '/amount') AS amount, (t."content" ->> '/_text') AS _text, t.id AS _review_id, t.status AS _status, array_to_string(t.rules, ', ') AS _rules, t.problems AS _problems, d.path AS _file, t.line AS _line, t.occurrences AS _occurrences, t.corrections AS _corrections, t.note AS _note, t.decided_by AS _decided_by FROM (_loadspec."orders:trapped" AS t LEFT JOIN _loadspec.deliveries AS d ON ((d.id = t._delivery)));

CREATE VIEW products_trapped AS SELECT (t."content" ->> '/item') AS item, (t."content" ->> '/price') AS price, (t."content" ->> '/_text') AS _text, t.id AS _review_id, t.status AS _status, array_to_string(t.rules, ', ') AS _rules, t.problems AS _problems, d.path AS _file, t.line AS _line, t.occurrences AS _occurrences, t.corrections AS _corrections, t.note AS _note, t.decided_by AS _decided_by FROM (_loadspec."products:trapped" AS t LEFT JOIN _loadspec.deliveries AS d ON ((d.id = t._delivery)));
