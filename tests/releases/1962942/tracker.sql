BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0007');
CREATE TABLE ancestry (
	descendant_id INTEGER NOT NULL, 
	ancestor_id INTEGER NOT NULL, 
	PRIMARY KEY (descendant_id, ancestor_id), 
	CONSTRAINT fk_ancestry_descendant_id FOREIGN KEY(descendant_id) REFERENCES revision (id), 
	CONSTRAINT fk_ancestry_ancestor_id FOREIGN KEY(ancestor_id) REFERENCES revision (id)
);
INSERT INTO "ancestry" VALUES(2,1);
INSERT INTO "ancestry" VALUES(3,2);
INSERT INTO "ancestry" VALUES(4,3);
INSERT INTO "ancestry" VALUES(5,4);
INSERT INTO "ancestry" VALUES(6,5);
INSERT INTO "ancestry" VALUES(7,6);
INSERT INTO "ancestry" VALUES(8,7);
INSERT INTO "ancestry" VALUES(9,8);
INSERT INTO "ancestry" VALUES(10,9);
INSERT INTO "ancestry" VALUES(11,10);
INSERT INTO "ancestry" VALUES(12,11);
INSERT INTO "ancestry" VALUES(13,12);
CREATE TABLE bench_case (
	id INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	identity TEXT NOT NULL, 
	suite TEXT NOT NULL, 
	caption TEXT NOT NULL, 
	params TEXT NOT NULL, parent TEXT DEFAULT '' NOT NULL, 
	PRIMARY KEY (id), 
	CONSTRAINT uq_bench_case UNIQUE (name, identity)
);
INSERT INTO "bench_case" VALUES(1,'toy_steady','e6fad5c548d604d9','toy','toy','{"k": "steady"}','');
INSERT INTO "bench_case" VALUES(2,'toy_accepted','5e4f828e60cccf98','toy','toy','{"k": "accepted"}','');
INSERT INTO "bench_case" VALUES(3,'toy_dismissed','bbe60bd78f8858ed','toy','toy','{"k": "dismissed"}','');
INSERT INTO "bench_case" VALUES(4,'toy_fixed','0052198bbb3df912','toy','toy','{"k": "fixed"}','');
INSERT INTO "bench_case" VALUES(5,'toy_failing','80ea9c8d01bf8c02','toy','toy','{"k": "failing"}','');
INSERT INTO "bench_case" VALUES(6,'toy_refuted','839addda48aa799a','toy','toy','{"k": "refuted"}','');
INSERT INTO "bench_case" VALUES(7,'toy_open','5bbd79139627ba5f','toy','toy','{"k": "open"}','');
INSERT INTO "bench_case" VALUES(8,'toy_faster','d8800a3d3668c68d','toy','toy','{"k": "faster"}','');
INSERT INTO "bench_case" VALUES(9,'toy_retired','db2387e2ee1b3c87','toy','toy','{"k": "retired"}','');
CREATE TABLE decision (
	id INTEGER NOT NULL, 
	content TEXT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "decision" VALUES(1,'{"kind": "exclude", "selector": {"night": "2026-03-02", "cases": ["toy_steady"]}, "note": "A fan", "signature": {"by": "lead", "at": "2026-12-31T03:15:56.730115"}, "night": "2026-03-13", "id": 1}');
INSERT INTO "decision" VALUES(2,'{"kind": "retire", "selector": {"cases": ["toy_retired"]}, "note": "No longer used", "signature": {"by": "lead", "at": "2026-12-31T03:15:56.851759"}, "night": "2026-03-13", "id": 2}');
CREATE TABLE finding (
	incident_id INTEGER NOT NULL, 
	night DATE NOT NULL, 
	content TEXT NOT NULL, 
	PRIMARY KEY (incident_id, night), 
	CONSTRAINT fk_finding_incident_id FOREIGN KEY(incident_id) REFERENCES incident (id)
);
INSERT INTO "finding" VALUES(1,'2026-03-04','{"outcome": "code", "is_final": true, "case": "toy_accepted", "metric": "latency", "good": "91096fc5e924af64d3e7117eb6a4d041669e9d3e", "bad": "67b8bf8d29ea1df436d9c8e59faecae6ed85ac3e", "trials": [{"case": "toy_accepted", "sha": "67b8bf8d29ea1df436d9c8e59faecae6ed85ac3e", "stage": "confirm", "value": 13.0, "metric": "latency", "unit": "ms"}, {"case": "toy_accepted", "sha": "91096fc5e924af64d3e7117eb6a4d041669e9d3e", "stage": "confirm", "value": 10.0, "metric": "latency", "unit": "ms"}, {"case": "toy_accepted", "sha": "91096fc5e924af64d3e7117eb6a4d041669e9d3e", "stage": "confirm", "value": 10.0, "metric": "latency", "unit": "ms"}, {"case": "toy_accepted", "sha": "67b8bf8d29ea1df436d9c8e59faecae6ed85ac3e", "stage": "confirm", "value": 13.0, "metric": "latency", "unit": "ms"}, {"case": "toy_accepted", "sha": "67b8bf8d29ea1df436d9c8e59faecae6ed85ac3e", "stage": "confirm", "value": 13.0, "metric": "latency", "unit": "ms"}, {"case": "toy_accepted", "sha": "91096fc5e924af64d3e7117eb6a4d041669e9d3e", "stage": "confirm", "value": 10.0, "metric": "latency", "unit": "ms"}, {"case": "toy_accepted", "sha": "8ad465f047fefdab323de0f621f6515fe0e61e25", "stage": "search", "value": 10.0, "metric": "latency", "unit": "ms"}, {"case": "toy_accepted", "sha": "729cf8dab7080bce35302cc9cbf68b703faa1baa", "stage": "search", "value": 13.0, "metric": "latency", "unit": "ms"}, {"case": "toy_accepted", "sha": "729cf8dab7080bce35302cc9cbf68b703faa1baa", "stage": "check", "value": 13.0, "metric": "latency", "unit": "ms"}, {"case": "toy_accepted", "sha": "8ad465f047fefdab323de0f621f6515fe0e61e25", "stage": "check", "value": 10.0, "metric": "latency", "unit": "ms"}, {"case": "toy_accepted", "sha": "8ad465f047fefdab323de0f621f6515fe0e61e25", "stage": "check", "value": 10.0, "metric": "latency", "unit": "ms"}, {"case": "toy_accepted", "sha": "729cf8dab7080bce35302cc9cbf68b703faa1baa", "stage": "check", "value": 13.0, "metric": "latency", "unit": "ms"}], "commits": [{"sha": "91096fc5e924af64d3e7117eb6a4d041669e9d3e", "number": 0, "subject": "Change 3.2"}, {"sha": "8ad465f047fefdab323de0f621f6515fe0e61e25", "number": 1, "subject": "Change 4.0"}, {"sha": "729cf8dab7080bce35302cc9cbf68b703faa1baa", "number": 2, "subject": "Change 4.1"}, {"sha": "67b8bf8d29ea1df436d9c8e59faecae6ed85ac3e", "number": 3, "subject": "Change 4.2"}], "verdict": "culprit", "culprits": [{"sha": "729cf8dab7080bce35302cc9cbf68b703faa1baa", "parent": "8ad465f047fefdab323de0f621f6515fe0e61e25", "subject": "Change 4.1", "before": 10.0, "after": 13.0, "benchmark_files": ["accepted"], "author": "Test"}], "settled_on": "2026-03-04"}');
INSERT INTO "finding" VALUES(2,'2026-03-05','{"outcome": "code", "is_final": true, "case": "toy_fixed", "metric": "latency", "good": "67b8bf8d29ea1df436d9c8e59faecae6ed85ac3e", "bad": "26767c5145e84b5414c4110a021df5a02260168c", "trials": [{"case": "toy_fixed", "sha": "26767c5145e84b5414c4110a021df5a02260168c", "stage": "confirm", "value": 15.0, "metric": "latency", "unit": "ms"}, {"case": "toy_fixed", "sha": "67b8bf8d29ea1df436d9c8e59faecae6ed85ac3e", "stage": "confirm", "value": 10.0, "metric": "latency", "unit": "ms"}, {"case": "toy_fixed", "sha": "67b8bf8d29ea1df436d9c8e59faecae6ed85ac3e", "stage": "confirm", "value": 10.0, "metric": "latency", "unit": "ms"}, {"case": "toy_fixed", "sha": "26767c5145e84b5414c4110a021df5a02260168c", "stage": "confirm", "value": 15.0, "metric": "latency", "unit": "ms"}, {"case": "toy_fixed", "sha": "26767c5145e84b5414c4110a021df5a02260168c", "stage": "confirm", "value": 15.0, "metric": "latency", "unit": "ms"}, {"case": "toy_fixed", "sha": "67b8bf8d29ea1df436d9c8e59faecae6ed85ac3e", "stage": "confirm", "value": 10.0, "metric": "latency", "unit": "ms"}, {"case": "toy_fixed", "sha": "20a249c55aa476b63eb5fca32f80844f55394e44", "stage": "search", "value": 10.0, "metric": "latency", "unit": "ms"}, {"case": "toy_fixed", "sha": "ac6ccd665362280b934899930a799556ef10eded", "stage": "search", "value": 15.0, "metric": "latency", "unit": "ms"}, {"case": "toy_fixed", "sha": "ac6ccd665362280b934899930a799556ef10eded", "stage": "check", "value": 15.0, "metric": "latency", "unit": "ms"}, {"case": "toy_fixed", "sha": "20a249c55aa476b63eb5fca32f80844f55394e44", "stage": "check", "value": 10.0, "metric": "latency", "unit": "ms"}, {"case": "toy_fixed", "sha": "20a249c55aa476b63eb5fca32f80844f55394e44", "stage": "check", "value": 10.0, "metric": "latency", "unit": "ms"}, {"case": "toy_fixed", "sha": "ac6ccd665362280b934899930a799556ef10eded", "stage": "check", "value": 15.0, "metric": "latency", "unit": "ms"}], "commits": [{"sha": "67b8bf8d29ea1df436d9c8e59faecae6ed85ac3e", "number": 0, "subject": "Change 4.2"}, {"sha": "20a249c55aa476b63eb5fca32f80844f55394e44", "number": 1, "subject": "Change 5.0"}, {"sha": "ac6ccd665362280b934899930a799556ef10eded", "number": 2, "subject": "Change 5.1"}, {"sha": "26767c5145e84b5414c4110a021df5a02260168c", "number": 3, "subject": "Change 5.2"}], "verdict": "culprit", "culprits": [{"sha": "ac6ccd665362280b934899930a799556ef10eded", "parent": "20a249c55aa476b63eb5fca32f80844f55394e44", "subject": "Change 5.1", "before": 10.0, "after": 15.0, "benchmark_files": ["fixed"], "author": "Test"}], "settled_on": "2026-03-05"}');
INSERT INTO "finding" VALUES(3,'2026-03-06','{"outcome": "code", "is_final": true, "case": "toy_dismissed", "metric": "latency", "good": "26767c5145e84b5414c4110a021df5a02260168c", "bad": "bc84ccab0a4c6474b44b32757f3bd35c3612144a", "trials": [{"case": "toy_dismissed", "sha": "bc84ccab0a4c6474b44b32757f3bd35c3612144a", "stage": "confirm", "value": 12.0, "metric": "latency", "unit": "ms"}, {"case": "toy_dismissed", "sha": "26767c5145e84b5414c4110a021df5a02260168c", "stage": "confirm", "value": 10.0, "metric": "latency", "unit": "ms"}, {"case": "toy_dismissed", "sha": "26767c5145e84b5414c4110a021df5a02260168c", "stage": "confirm", "value": 10.0, "metric": "latency", "unit": "ms"}, {"case": "toy_dismissed", "sha": "bc84ccab0a4c6474b44b32757f3bd35c3612144a", "stage": "confirm", "value": 12.0, "metric": "latency", "unit": "ms"}, {"case": "toy_dismissed", "sha": "bc84ccab0a4c6474b44b32757f3bd35c3612144a", "stage": "confirm", "value": 12.0, "metric": "latency", "unit": "ms"}, {"case": "toy_dismissed", "sha": "26767c5145e84b5414c4110a021df5a02260168c", "stage": "confirm", "value": 10.0, "metric": "latency", "unit": "ms"}, {"case": "toy_dismissed", "sha": "6ed57f39ccac89585d9d3206cb365b1500171eb9", "stage": "search", "value": 10.0, "metric": "latency", "unit": "ms"}, {"case": "toy_dismissed", "sha": "0008593b959ddc3b8e941ddf9b77b803b883dd73", "stage": "search", "value": 12.0, "metric": "latency", "unit": "ms"}, {"case": "toy_dismissed", "sha": "0008593b959ddc3b8e941ddf9b77b803b883dd73", "stage": "check", "value": 12.0, "metric": "latency", "unit": "ms"}, {"case": "toy_dismissed", "sha": "6ed57f39ccac89585d9d3206cb365b1500171eb9", "stage": "check", "value": 10.0, "metric": "latency", "unit": "ms"}, {"case": "toy_dismissed", "sha": "6ed57f39ccac89585d9d3206cb365b1500171eb9", "stage": "check", "value": 10.0, "metric": "latency", "unit": "ms"}, {"case": "toy_dismissed", "sha": "0008593b959ddc3b8e941ddf9b77b803b883dd73", "stage": "check", "value": 12.0, "metric": "latency", "unit": "ms"}], "commits": [{"sha": "26767c5145e84b5414c4110a021df5a02260168c", "number": 0, "subject": "Change 5.2"}, {"sha": "6ed57f39ccac89585d9d3206cb365b1500171eb9", "number": 1, "subject": "Change 6.0"}, {"sha": "0008593b959ddc3b8e941ddf9b77b803b883dd73", "number": 2, "subject": "Change 6.1"}, {"sha": "bc84ccab0a4c6474b44b32757f3bd35c3612144a", "number": 3, "subject": "Change 6.2"}], "verdict": "culprit", "culprits": [{"sha": "0008593b959ddc3b8e941ddf9b77b803b883dd73", "parent": "6ed57f39ccac89585d9d3206cb365b1500171eb9", "subject": "Change 6.1", "before": 10.0, "after": 12.0, "benchmark_files": ["dismissed"], "author": "Test"}], "settled_on": "2026-03-06"}');
INSERT INTO "finding" VALUES(2,'2026-03-07','{"outcome": "code", "is_final": true, "case": "toy_fixed", "metric": "latency", "good": "67b8bf8d29ea1df436d9c8e59faecae6ed85ac3e", "bad": "26767c5145e84b5414c4110a021df5a02260168c", "trials": [{"case": "toy_fixed", "sha": "26767c5145e84b5414c4110a021df5a02260168c", "stage": "confirm", "value": 15.0, "metric": "latency", "unit": "ms"}, {"case": "toy_fixed", "sha": "67b8bf8d29ea1df436d9c8e59faecae6ed85ac3e", "stage": "confirm", "value": 10.0, "metric": "latency", "unit": "ms"}, {"case": "toy_fixed", "sha": "67b8bf8d29ea1df436d9c8e59faecae6ed85ac3e", "stage": "confirm", "value": 10.0, "metric": "latency", "unit": "ms"}, {"case": "toy_fixed", "sha": "26767c5145e84b5414c4110a021df5a02260168c", "stage": "confirm", "value": 15.0, "metric": "latency", "unit": "ms"}, {"case": "toy_fixed", "sha": "26767c5145e84b5414c4110a021df5a02260168c", "stage": "confirm", "value": 15.0, "metric": "latency", "unit": "ms"}, {"case": "toy_fixed", "sha": "67b8bf8d29ea1df436d9c8e59faecae6ed85ac3e", "stage": "confirm", "value": 10.0, "metric": "latency", "unit": "ms"}, {"case": "toy_fixed", "sha": "20a249c55aa476b63eb5fca32f80844f55394e44", "stage": "search", "value": 10.0, "metric": "latency", "unit": "ms"}, {"case": "toy_fixed", "sha": "ac6ccd665362280b934899930a799556ef10eded", "stage": "search", "value": 15.0, "metric": "latency", "unit": "ms"}, {"case": "toy_fixed", "sha": "ac6ccd665362280b934899930a799556ef10eded", "stage": "check", "value": 15.0, "metric": "latency", "unit": "ms"}, {"case": "toy_fixed", "sha": "20a249c55aa476b63eb5fca32f80844f55394e44", "stage": "check", "value": 10.0, "metric": "latency", "unit": "ms"}, {"case": "toy_fixed", "sha": "20a249c55aa476b63eb5fca32f80844f55394e44", "stage": "check", "value": 10.0, "metric": "latency", "unit": "ms"}, {"case": "toy_fixed", "sha": "ac6ccd665362280b934899930a799556ef10eded", "stage": "check", "value": 15.0, "metric": "latency", "unit": "ms"}], "commits": [{"sha": "67b8bf8d29ea1df436d9c8e59faecae6ed85ac3e", "number": 0, "subject": "Change 4.2"}, {"sha": "20a249c55aa476b63eb5fca32f80844f55394e44", "number": 1, "subject": "Change 5.0"}, {"sha": "ac6ccd665362280b934899930a799556ef10eded", "number": 2, "subject": "Change 5.1"}, {"sha": "26767c5145e84b5414c4110a021df5a02260168c", "number": 3, "subject": "Change 5.2"}], "verdict": "culprit", "culprits": [{"sha": "ac6ccd665362280b934899930a799556ef10eded", "parent": "20a249c55aa476b63eb5fca32f80844f55394e44", "subject": "Change 5.1", "before": 10.0, "after": 15.0, "benchmark_files": ["fixed"], "author": "Test"}], "settled_on": "2026-03-05", "fix": {"outcome": "code", "is_final": true, "case": "toy_fixed", "metric": "latency", "good": "bc84ccab0a4c6474b44b32757f3bd35c3612144a", "bad": "eddb6cc76da7774cc483987a6d5cf1d50c365adf", "trials": [{"case": "toy_fixed", "sha": "bc84ccab0a4c6474b44b32757f3bd35c3612144a", "stage": "confirm", "value": 15.0, "metric": "latency", "unit": "ms"}, {"case": "toy_fixed", "sha": "eddb6cc76da7774cc483987a6d5cf1d50c365adf", "stage": "confirm", "value": 10.0, "metric": "latency", "unit": "ms"}, {"case": "toy_fixed", "sha": "eddb6cc76da7774cc483987a6d5cf1d50c365adf", "stage": "confirm", "value": 10.0, "metric": "latency", "unit": "ms"}, {"case": "toy_fixed", "sha": "bc84ccab0a4c6474b44b32757f3bd35c3612144a", "stage": "confirm", "value": 15.0, "metric": "latency", "unit": "ms"}, {"case": "toy_fixed", "sha": "bc84ccab0a4c6474b44b32757f3bd35c3612144a", "stage": "confirm", "value": 15.0, "metric": "latency", "unit": "ms"}, {"case": "toy_fixed", "sha": "eddb6cc76da7774cc483987a6d5cf1d50c365adf", "stage": "confirm", "value": 10.0, "metric": "latency", "unit": "ms"}, {"case": "toy_fixed", "sha": "6f56165760edc406a4f7dad1ae84c0b6ffcc4797", "stage": "search", "value": 10.0, "metric": "latency", "unit": "ms"}, {"case": "toy_fixed", "sha": "ec7622da8cf9e0e71bf5b5d69834c7f3a9003ffe", "stage": "search", "value": 15.0, "metric": "latency", "unit": "ms"}, {"case": "toy_fixed", "sha": "ec7622da8cf9e0e71bf5b5d69834c7f3a9003ffe", "stage": "check", "value": 15.0, "metric": "latency", "unit": "ms"}, {"case": "toy_fixed", "sha": "6f56165760edc406a4f7dad1ae84c0b6ffcc4797", "stage": "check", "value": 10.0, "metric": "latency", "unit": "ms"}, {"case": "toy_fixed", "sha": "6f56165760edc406a4f7dad1ae84c0b6ffcc4797", "stage": "check", "value": 10.0, "metric": "latency", "unit": "ms"}, {"case": "toy_fixed", "sha": "ec7622da8cf9e0e71bf5b5d69834c7f3a9003ffe", "stage": "check", "value": 15.0, "metric": "latency", "unit": "ms"}], "commits": [{"sha": "bc84ccab0a4c6474b44b32757f3bd35c3612144a", "number": 0, "subject": "Change 6.2"}, {"sha": "ec7622da8cf9e0e71bf5b5d69834c7f3a9003ffe", "number": 1, "subject": "Change 7.0"}, {"sha": "6f56165760edc406a4f7dad1ae84c0b6ffcc4797", "number": 2, "subject": "Change 7.1"}, {"sha": "eddb6cc76da7774cc483987a6d5cf1d50c365adf", "number": 3, "subject": "Change 7.2"}], "verdict": "culprit", "culprits": [{"sha": "6f56165760edc406a4f7dad1ae84c0b6ffcc4797", "parent": "ec7622da8cf9e0e71bf5b5d69834c7f3a9003ffe", "subject": "Change 7.1", "before": 15.0, "after": 10.0, "benchmark_files": ["fixed"], "author": "Test"}], "is_gain": true, "settled_on": "2026-03-07"}}');
INSERT INTO "finding" VALUES(4,'2026-03-08','{"outcome": "code", "is_final": true, "case": "toy_failing", "good": "eddb6cc76da7774cc483987a6d5cf1d50c365adf", "bad": "95dd3bb87ebec282c08ac5e2599f8eb00f1c62a7", "trials": [{"case": "toy_failing", "sha": "95dd3bb87ebec282c08ac5e2599f8eb00f1c62a7", "stage": "retry", "value": 1.0, "reason": "exit code 1: AssertionError: it broke"}, {"case": "toy_failing", "sha": "95dd3bb87ebec282c08ac5e2599f8eb00f1c62a7", "stage": "retry", "value": 1.0, "reason": "exit code 1: AssertionError: it broke"}, {"case": "toy_failing", "sha": "eddb6cc76da7774cc483987a6d5cf1d50c365adf", "stage": "retry", "value": 0.0}, {"case": "toy_failing", "sha": "eddb6cc76da7774cc483987a6d5cf1d50c365adf", "stage": "retry", "value": 0.0}, {"case": "toy_failing", "sha": "b6650b15eeb3c749f7a618b008076f2dc13ab2e2", "stage": "search", "value": 0.0}, {"case": "toy_failing", "sha": "72bd3f180ca06df71b697c805cb5ceac8c3a34c7", "stage": "search", "value": 1.0, "reason": "exit code 1: AssertionError: it broke"}, {"case": "toy_failing", "sha": "72bd3f180ca06df71b697c805cb5ceac8c3a34c7", "stage": "check", "value": 1.0, "reason": "exit code 1: AssertionError: it broke"}, {"case": "toy_failing", "sha": "b6650b15eeb3c749f7a618b008076f2dc13ab2e2", "stage": "check", "value": 0.0}, {"case": "toy_failing", "sha": "b6650b15eeb3c749f7a618b008076f2dc13ab2e2", "stage": "check", "value": 0.0}, {"case": "toy_failing", "sha": "72bd3f180ca06df71b697c805cb5ceac8c3a34c7", "stage": "check", "value": 1.0, "reason": "exit code 1: AssertionError: it broke"}, {"case": "toy_failing", "sha": "72bd3f180ca06df71b697c805cb5ceac8c3a34c7", "stage": "check", "value": 1.0, "reason": "exit code 1: AssertionError: it broke"}, {"case": "toy_failing", "sha": "b6650b15eeb3c749f7a618b008076f2dc13ab2e2", "stage": "check", "value": 0.0}, {"case": "toy_failing", "sha": "b6650b15eeb3c749f7a618b008076f2dc13ab2e2", "stage": "check", "value": 0.0}, {"case": "toy_failing", "sha": "72bd3f180ca06df71b697c805cb5ceac8c3a34c7", "stage": "check", "value": 1.0, "reason": "exit code 1: AssertionError: it broke"}, {"case": "toy_failing", "sha": "72bd3f180ca06df71b697c805cb5ceac8c3a34c7", "stage": "check", "value": 1.0, "reason": "exit code 1: AssertionError: it broke"}], "commits": [{"sha": "eddb6cc76da7774cc483987a6d5cf1d50c365adf", "number": 0, "subject": "Change 7.2"}, {"sha": "b6650b15eeb3c749f7a618b008076f2dc13ab2e2", "number": 1, "subject": "Change 8.0"}, {"sha": "72bd3f180ca06df71b697c805cb5ceac8c3a34c7", "number": 2, "subject": "Change 8.1"}, {"sha": "95dd3bb87ebec282c08ac5e2599f8eb00f1c62a7", "number": 3, "subject": "Change 8.2"}], "verdict": "culprit", "culprits": [{"sha": "72bd3f180ca06df71b697c805cb5ceac8c3a34c7", "parent": "b6650b15eeb3c749f7a618b008076f2dc13ab2e2", "subject": "Change 8.1", "before": 0.0, "after": 1.0, "benchmark_files": ["failing"], "author": "Test"}], "settled_on": "2026-03-08"}');
INSERT INTO "finding" VALUES(5,'2026-03-09','{"outcome": "gone", "is_final": true, "case": "toy_refuted", "metric": "latency", "good": "95dd3bb87ebec282c08ac5e2599f8eb00f1c62a7", "bad": "d89f16502b835f50c3ea8b9335ecc6b231a42902", "trials": [{"case": "toy_refuted", "sha": "d89f16502b835f50c3ea8b9335ecc6b231a42902", "stage": "confirm", "value": 10.0, "metric": "latency", "unit": "ms"}, {"case": "toy_refuted", "sha": "95dd3bb87ebec282c08ac5e2599f8eb00f1c62a7", "stage": "confirm", "value": 10.0, "metric": "latency", "unit": "ms"}, {"case": "toy_refuted", "sha": "95dd3bb87ebec282c08ac5e2599f8eb00f1c62a7", "stage": "confirm", "value": 10.0, "metric": "latency", "unit": "ms"}, {"case": "toy_refuted", "sha": "d89f16502b835f50c3ea8b9335ecc6b231a42902", "stage": "confirm", "value": 10.0, "metric": "latency", "unit": "ms"}, {"case": "toy_refuted", "sha": "d89f16502b835f50c3ea8b9335ecc6b231a42902", "stage": "confirm", "value": 10.0, "metric": "latency", "unit": "ms"}, {"case": "toy_refuted", "sha": "95dd3bb87ebec282c08ac5e2599f8eb00f1c62a7", "stage": "confirm", "value": 10.0, "metric": "latency", "unit": "ms"}]}');
INSERT INTO "finding" VALUES(6,'2026-03-10','{"outcome": "code", "is_final": true, "case": "toy_open", "metric": "latency", "good": "d89f16502b835f50c3ea8b9335ecc6b231a42902", "bad": "5209904dbe7b5eeee955ca2ffc79f11e49c8a849", "trials": [{"case": "toy_open", "sha": "5209904dbe7b5eeee955ca2ffc79f11e49c8a849", "stage": "confirm", "value": 12.0, "metric": "latency", "unit": "ms"}, {"case": "toy_open", "sha": "d89f16502b835f50c3ea8b9335ecc6b231a42902", "stage": "confirm", "value": 10.0, "metric": "latency", "unit": "ms"}, {"case": "toy_open", "sha": "d89f16502b835f50c3ea8b9335ecc6b231a42902", "stage": "confirm", "value": 10.0, "metric": "latency", "unit": "ms"}, {"case": "toy_open", "sha": "5209904dbe7b5eeee955ca2ffc79f11e49c8a849", "stage": "confirm", "value": 12.0, "metric": "latency", "unit": "ms"}, {"case": "toy_open", "sha": "5209904dbe7b5eeee955ca2ffc79f11e49c8a849", "stage": "confirm", "value": 12.0, "metric": "latency", "unit": "ms"}, {"case": "toy_open", "sha": "d89f16502b835f50c3ea8b9335ecc6b231a42902", "stage": "confirm", "value": 10.0, "metric": "latency", "unit": "ms"}, {"case": "toy_open", "sha": "105cc74d17e6fba3337fa36519243c2cdacd3d41", "stage": "search", "value": 10.0, "metric": "latency", "unit": "ms"}, {"case": "toy_open", "sha": "bd119294d4a2351c572ff63ff5ef8c1f0995a9b5", "stage": "search", "value": 12.0, "metric": "latency", "unit": "ms"}, {"case": "toy_open", "sha": "bd119294d4a2351c572ff63ff5ef8c1f0995a9b5", "stage": "check", "value": 12.0, "metric": "latency", "unit": "ms"}, {"case": "toy_open", "sha": "105cc74d17e6fba3337fa36519243c2cdacd3d41", "stage": "check", "value": 10.0, "metric": "latency", "unit": "ms"}, {"case": "toy_open", "sha": "105cc74d17e6fba3337fa36519243c2cdacd3d41", "stage": "check", "value": 10.0, "metric": "latency", "unit": "ms"}, {"case": "toy_open", "sha": "bd119294d4a2351c572ff63ff5ef8c1f0995a9b5", "stage": "check", "value": 12.0, "metric": "latency", "unit": "ms"}], "commits": [{"sha": "d89f16502b835f50c3ea8b9335ecc6b231a42902", "number": 0, "subject": "Change 9.2"}, {"sha": "105cc74d17e6fba3337fa36519243c2cdacd3d41", "number": 1, "subject": "Change 10.0"}, {"sha": "bd119294d4a2351c572ff63ff5ef8c1f0995a9b5", "number": 2, "subject": "Change 10.1"}, {"sha": "5209904dbe7b5eeee955ca2ffc79f11e49c8a849", "number": 3, "subject": "Change 10.2"}], "verdict": "culprit", "culprits": [{"sha": "bd119294d4a2351c572ff63ff5ef8c1f0995a9b5", "parent": "105cc74d17e6fba3337fa36519243c2cdacd3d41", "subject": "Change 10.1", "before": 10.0, "after": 12.0, "benchmark_files": ["open"], "author": "Test"}], "settled_on": "2026-03-10"}');
INSERT INTO "finding" VALUES(7,'2026-03-11','{"outcome": "code", "is_final": true, "case": "toy_faster", "metric": "latency", "good": "5209904dbe7b5eeee955ca2ffc79f11e49c8a849", "bad": "5ba4fde018f6e9388f88c96488c2e742034dd283", "trials": [{"case": "toy_faster", "sha": "5209904dbe7b5eeee955ca2ffc79f11e49c8a849", "stage": "confirm", "value": 10.0, "metric": "latency", "unit": "ms"}, {"case": "toy_faster", "sha": "5ba4fde018f6e9388f88c96488c2e742034dd283", "stage": "confirm", "value": 7.0, "metric": "latency", "unit": "ms"}, {"case": "toy_faster", "sha": "5ba4fde018f6e9388f88c96488c2e742034dd283", "stage": "confirm", "value": 7.0, "metric": "latency", "unit": "ms"}, {"case": "toy_faster", "sha": "5209904dbe7b5eeee955ca2ffc79f11e49c8a849", "stage": "confirm", "value": 10.0, "metric": "latency", "unit": "ms"}, {"case": "toy_faster", "sha": "5209904dbe7b5eeee955ca2ffc79f11e49c8a849", "stage": "confirm", "value": 10.0, "metric": "latency", "unit": "ms"}, {"case": "toy_faster", "sha": "5ba4fde018f6e9388f88c96488c2e742034dd283", "stage": "confirm", "value": 7.0, "metric": "latency", "unit": "ms"}, {"case": "toy_faster", "sha": "d1f3e591bce155236efa0cd721d60eb4a529cc07", "stage": "search", "value": 7.0, "metric": "latency", "unit": "ms"}, {"case": "toy_faster", "sha": "819a7fc5ebac50517cbcdb6dc5c54e2a50ee741a", "stage": "search", "value": 10.0, "metric": "latency", "unit": "ms"}, {"case": "toy_faster", "sha": "819a7fc5ebac50517cbcdb6dc5c54e2a50ee741a", "stage": "check", "value": 10.0, "metric": "latency", "unit": "ms"}, {"case": "toy_faster", "sha": "d1f3e591bce155236efa0cd721d60eb4a529cc07", "stage": "check", "value": 7.0, "metric": "latency", "unit": "ms"}, {"case": "toy_faster", "sha": "d1f3e591bce155236efa0cd721d60eb4a529cc07", "stage": "check", "value": 7.0, "metric": "latency", "unit": "ms"}, {"case": "toy_faster", "sha": "819a7fc5ebac50517cbcdb6dc5c54e2a50ee741a", "stage": "check", "value": 10.0, "metric": "latency", "unit": "ms"}], "commits": [{"sha": "5209904dbe7b5eeee955ca2ffc79f11e49c8a849", "number": 0, "subject": "Change 10.2"}, {"sha": "819a7fc5ebac50517cbcdb6dc5c54e2a50ee741a", "number": 1, "subject": "Change 11.0"}, {"sha": "d1f3e591bce155236efa0cd721d60eb4a529cc07", "number": 2, "subject": "Change 11.1"}, {"sha": "5ba4fde018f6e9388f88c96488c2e742034dd283", "number": 3, "subject": "Change 11.2"}], "verdict": "culprit", "culprits": [{"sha": "d1f3e591bce155236efa0cd721d60eb4a529cc07", "parent": "819a7fc5ebac50517cbcdb6dc5c54e2a50ee741a", "subject": "Change 11.1", "before": 10.0, "after": 7.0, "benchmark_files": ["faster"], "author": "Test"}], "is_gain": true, "settled_on": "2026-03-11"}');
CREATE TABLE incident (
	id INTEGER NOT NULL, 
	testbed_id INTEGER, 
	PRIMARY KEY (id), 
	CONSTRAINT fk_incident_testbed_id FOREIGN KEY(testbed_id) REFERENCES testbed (id)
);
INSERT INTO "incident" VALUES(1,1);
INSERT INTO "incident" VALUES(2,1);
INSERT INTO "incident" VALUES(3,1);
INSERT INTO "incident" VALUES(4,1);
INSERT INTO "incident" VALUES(5,1);
INSERT INTO "incident" VALUES(6,1);
INSERT INTO "incident" VALUES(7,1);
CREATE TABLE incident_event (
	id INTEGER NOT NULL, 
	incident_id INTEGER NOT NULL, 
	night DATE NOT NULL, 
	kind TEXT NOT NULL, 
	bench_case_id INTEGER, 
	series_id INTEGER, 
	content TEXT NOT NULL, 
	PRIMARY KEY (id), 
	CONSTRAINT fk_incident_event_incident_id FOREIGN KEY(incident_id) REFERENCES incident (id), 
	CONSTRAINT fk_incident_event_bench_case_id FOREIGN KEY(bench_case_id) REFERENCES bench_case (id), 
	CONSTRAINT fk_incident_event_series_id FOREIGN KEY(series_id) REFERENCES series (id)
);
INSERT INTO "incident_event" VALUES(1,1,'2026-03-04','joined',2,2,'{"good": {"night": "2026-03-03", "sha": "91096fc5e924af64d3e7117eb6a4d041669e9d3e"}, "bad": {"night": "2026-03-04", "sha": "67b8bf8d29ea1df436d9c8e59faecae6ed85ac3e"}, "metric": {"name": "latency", "unit": "ms", "better": "lower"}, "before": 10.0, "after": 13.0}');
INSERT INTO "incident_event" VALUES(2,1,'2026-03-04','suspected',NULL,NULL,'{"kind": "regression", "state": "suspected", "opened_on": "2026-03-04", "good": {"night": "2026-03-03", "sha": "91096fc5e924af64d3e7117eb6a4d041669e9d3e"}, "bad": {"night": "2026-03-04", "sha": "67b8bf8d29ea1df436d9c8e59faecae6ed85ac3e"}, "scope": {"terms": ["toy", "accepted"], "cases": 1, "spared": ["toy dismissed", "toy failing", "toy faster", "toy fixed", "toy open", "toy refuted", "toy retired", "toy steady"]}}');
INSERT INTO "incident_event" VALUES(3,1,'2026-03-04','confirmed',2,2,'{"good": {"night": "2026-03-03", "sha": "91096fc5e924af64d3e7117eb6a4d041669e9d3e"}, "bad": {"night": "2026-03-04", "sha": "67b8bf8d29ea1df436d9c8e59faecae6ed85ac3e"}, "metric": {"name": "latency", "unit": "ms", "better": "lower"}, "before": 10.0, "after": 13.0, "confirmed": true}');
INSERT INTO "incident_event" VALUES(4,1,'2026-03-04','opened',NULL,NULL,'{"kind": "regression", "state": "open", "opened_on": "2026-03-04", "good": {"night": "2026-03-03", "sha": "91096fc5e924af64d3e7117eb6a4d041669e9d3e"}, "bad": {"night": "2026-03-04", "sha": "67b8bf8d29ea1df436d9c8e59faecae6ed85ac3e"}, "scope": {"terms": ["toy", "accepted"], "cases": 1, "spared": ["toy dismissed", "toy failing", "toy faster", "toy fixed", "toy open", "toy refuted", "toy retired", "toy steady"]}, "confirmed_on": "2026-03-04"}');
INSERT INTO "incident_event" VALUES(5,1,'2026-03-04','culprit_found',NULL,NULL,'{"kind": "regression", "state": "open", "opened_on": "2026-03-04", "good": {"night": "2026-03-03", "sha": "91096fc5e924af64d3e7117eb6a4d041669e9d3e"}, "bad": {"night": "2026-03-04", "sha": "67b8bf8d29ea1df436d9c8e59faecae6ed85ac3e"}, "scope": {"terms": ["toy", "accepted"], "cases": 1, "spared": ["toy dismissed", "toy failing", "toy faster", "toy fixed", "toy open", "toy refuted", "toy retired", "toy steady"]}, "confirmed_on": "2026-03-04"}');
INSERT INTO "incident_event" VALUES(6,1,'2026-03-04','culprit_found',NULL,NULL,'{"kind": "regression", "state": "open", "opened_on": "2026-03-04", "good": {"night": "2026-03-03", "sha": "91096fc5e924af64d3e7117eb6a4d041669e9d3e"}, "bad": {"night": "2026-03-04", "sha": "67b8bf8d29ea1df436d9c8e59faecae6ed85ac3e"}, "scope": {"terms": ["toy", "accepted"], "cases": 1, "spared": ["toy dismissed", "toy failing", "toy faster", "toy fixed", "toy open", "toy refuted", "toy retired", "toy steady"]}, "confirmed_on": "2026-03-04"}');
INSERT INTO "incident_event" VALUES(7,1,'2026-03-05','updated',2,2,'{"good": {"night": "2026-03-03", "sha": "91096fc5e924af64d3e7117eb6a4d041669e9d3e"}, "bad": {"night": "2026-03-04", "sha": "67b8bf8d29ea1df436d9c8e59faecae6ed85ac3e"}, "metric": {"name": "latency", "unit": "ms", "better": "lower"}, "before": 10.0, "after": 13.0, "nights": 2, "confirmed": true}');
INSERT INTO "incident_event" VALUES(8,2,'2026-03-05','joined',4,4,'{"good": {"night": "2026-03-04", "sha": "67b8bf8d29ea1df436d9c8e59faecae6ed85ac3e"}, "bad": {"night": "2026-03-05", "sha": "26767c5145e84b5414c4110a021df5a02260168c"}, "metric": {"name": "latency", "unit": "ms", "better": "lower"}, "before": 10.0, "after": 15.0}');
INSERT INTO "incident_event" VALUES(9,2,'2026-03-05','suspected',NULL,NULL,'{"kind": "regression", "state": "suspected", "opened_on": "2026-03-05", "good": {"night": "2026-03-04", "sha": "67b8bf8d29ea1df436d9c8e59faecae6ed85ac3e"}, "bad": {"night": "2026-03-05", "sha": "26767c5145e84b5414c4110a021df5a02260168c"}, "scope": {"terms": ["toy", "fixed"], "cases": 1, "spared": ["toy accepted", "toy dismissed", "toy failing", "toy faster", "toy open", "toy refuted", "toy retired", "toy steady"]}}');
INSERT INTO "incident_event" VALUES(10,2,'2026-03-05','confirmed',4,4,'{"good": {"night": "2026-03-04", "sha": "67b8bf8d29ea1df436d9c8e59faecae6ed85ac3e"}, "bad": {"night": "2026-03-05", "sha": "26767c5145e84b5414c4110a021df5a02260168c"}, "metric": {"name": "latency", "unit": "ms", "better": "lower"}, "before": 10.0, "after": 15.0, "confirmed": true}');
INSERT INTO "incident_event" VALUES(11,2,'2026-03-05','opened',NULL,NULL,'{"kind": "regression", "state": "open", "opened_on": "2026-03-05", "good": {"night": "2026-03-04", "sha": "67b8bf8d29ea1df436d9c8e59faecae6ed85ac3e"}, "bad": {"night": "2026-03-05", "sha": "26767c5145e84b5414c4110a021df5a02260168c"}, "scope": {"terms": ["toy", "fixed"], "cases": 1, "spared": ["toy accepted", "toy dismissed", "toy failing", "toy faster", "toy open", "toy refuted", "toy retired", "toy steady"]}, "confirmed_on": "2026-03-05"}');
INSERT INTO "incident_event" VALUES(12,2,'2026-03-05','culprit_found',NULL,NULL,'{"kind": "regression", "state": "open", "opened_on": "2026-03-05", "good": {"night": "2026-03-04", "sha": "67b8bf8d29ea1df436d9c8e59faecae6ed85ac3e"}, "bad": {"night": "2026-03-05", "sha": "26767c5145e84b5414c4110a021df5a02260168c"}, "scope": {"terms": ["toy", "fixed"], "cases": 1, "spared": ["toy accepted", "toy dismissed", "toy failing", "toy faster", "toy open", "toy refuted", "toy retired", "toy steady"]}, "confirmed_on": "2026-03-05"}');
INSERT INTO "incident_event" VALUES(13,2,'2026-03-05','culprit_found',NULL,NULL,'{"kind": "regression", "state": "open", "opened_on": "2026-03-05", "good": {"night": "2026-03-04", "sha": "67b8bf8d29ea1df436d9c8e59faecae6ed85ac3e"}, "bad": {"night": "2026-03-05", "sha": "26767c5145e84b5414c4110a021df5a02260168c"}, "scope": {"terms": ["toy", "fixed"], "cases": 1, "spared": ["toy accepted", "toy dismissed", "toy failing", "toy faster", "toy open", "toy refuted", "toy retired", "toy steady"]}, "confirmed_on": "2026-03-05"}');
INSERT INTO "incident_event" VALUES(14,1,'2026-03-05','accepted',NULL,NULL,'{"kind": "regression", "state": "accepted", "opened_on": "2026-03-04", "good": {"night": "2026-03-03", "sha": "91096fc5e924af64d3e7117eb6a4d041669e9d3e"}, "bad": {"night": "2026-03-04", "sha": "67b8bf8d29ea1df436d9c8e59faecae6ed85ac3e"}, "scope": {"terms": ["toy", "accepted"], "cases": 1, "spared": ["toy dismissed", "toy failing", "toy faster", "toy fixed", "toy open", "toy refuted", "toy retired", "toy steady"]}, "confirmed_on": "2026-03-04", "closed_on": "2026-03-05", "note": "The larger cache is meant", "signature": {"by": "lead", "at": "2026-12-31T03:15:24.133810"}}');
INSERT INTO "incident_event" VALUES(15,2,'2026-03-06','updated',4,4,'{"good": {"night": "2026-03-04", "sha": "67b8bf8d29ea1df436d9c8e59faecae6ed85ac3e"}, "bad": {"night": "2026-03-05", "sha": "26767c5145e84b5414c4110a021df5a02260168c"}, "metric": {"name": "latency", "unit": "ms", "better": "lower"}, "before": 10.0, "after": 15.0, "nights": 2, "confirmed": true}');
INSERT INTO "incident_event" VALUES(16,3,'2026-03-06','joined',3,3,'{"good": {"night": "2026-03-05", "sha": "26767c5145e84b5414c4110a021df5a02260168c"}, "bad": {"night": "2026-03-06", "sha": "bc84ccab0a4c6474b44b32757f3bd35c3612144a"}, "metric": {"name": "latency", "unit": "ms", "better": "lower"}, "before": 10.0, "after": 12.0}');
INSERT INTO "incident_event" VALUES(17,3,'2026-03-06','suspected',NULL,NULL,'{"kind": "regression", "state": "suspected", "opened_on": "2026-03-06", "good": {"night": "2026-03-05", "sha": "26767c5145e84b5414c4110a021df5a02260168c"}, "bad": {"night": "2026-03-06", "sha": "bc84ccab0a4c6474b44b32757f3bd35c3612144a"}, "scope": {"terms": ["toy", "dismissed"], "cases": 1, "spared": ["toy accepted", "toy failing", "toy faster", "toy fixed", "toy open", "toy refuted", "toy retired", "toy steady"]}}');
INSERT INTO "incident_event" VALUES(18,3,'2026-03-06','confirmed',3,3,'{"good": {"night": "2026-03-05", "sha": "26767c5145e84b5414c4110a021df5a02260168c"}, "bad": {"night": "2026-03-06", "sha": "bc84ccab0a4c6474b44b32757f3bd35c3612144a"}, "metric": {"name": "latency", "unit": "ms", "better": "lower"}, "before": 10.0, "after": 12.0, "confirmed": true}');
INSERT INTO "incident_event" VALUES(19,3,'2026-03-06','opened',NULL,NULL,'{"kind": "regression", "state": "open", "opened_on": "2026-03-06", "good": {"night": "2026-03-05", "sha": "26767c5145e84b5414c4110a021df5a02260168c"}, "bad": {"night": "2026-03-06", "sha": "bc84ccab0a4c6474b44b32757f3bd35c3612144a"}, "scope": {"terms": ["toy", "dismissed"], "cases": 1, "spared": ["toy accepted", "toy failing", "toy faster", "toy fixed", "toy open", "toy refuted", "toy retired", "toy steady"]}, "confirmed_on": "2026-03-06"}');
INSERT INTO "incident_event" VALUES(20,3,'2026-03-06','culprit_found',NULL,NULL,'{"kind": "regression", "state": "open", "opened_on": "2026-03-06", "good": {"night": "2026-03-05", "sha": "26767c5145e84b5414c4110a021df5a02260168c"}, "bad": {"night": "2026-03-06", "sha": "bc84ccab0a4c6474b44b32757f3bd35c3612144a"}, "scope": {"terms": ["toy", "dismissed"], "cases": 1, "spared": ["toy accepted", "toy failing", "toy faster", "toy fixed", "toy open", "toy refuted", "toy retired", "toy steady"]}, "confirmed_on": "2026-03-06"}');
INSERT INTO "incident_event" VALUES(21,3,'2026-03-06','culprit_found',NULL,NULL,'{"kind": "regression", "state": "open", "opened_on": "2026-03-06", "good": {"night": "2026-03-05", "sha": "26767c5145e84b5414c4110a021df5a02260168c"}, "bad": {"night": "2026-03-06", "sha": "bc84ccab0a4c6474b44b32757f3bd35c3612144a"}, "scope": {"terms": ["toy", "dismissed"], "cases": 1, "spared": ["toy accepted", "toy failing", "toy faster", "toy fixed", "toy open", "toy refuted", "toy retired", "toy steady"]}, "confirmed_on": "2026-03-06"}');
INSERT INTO "incident_event" VALUES(22,3,'2026-03-06','dismissed',3,3,'{"good": {"night": "2026-03-05", "sha": "26767c5145e84b5414c4110a021df5a02260168c"}, "bad": {"night": "2026-03-06", "sha": "bc84ccab0a4c6474b44b32757f3bd35c3612144a"}, "metric": {"name": "latency", "unit": "ms", "better": "lower"}, "before": 10.0, "after": 12.0, "confirmed": true, "ended_on": "2026-03-06", "ending": "dismissed"}');
INSERT INTO "incident_event" VALUES(23,3,'2026-03-06','dismissed',NULL,NULL,'{"kind": "regression", "state": "dismissed", "opened_on": "2026-03-06", "good": {"night": "2026-03-05", "sha": "26767c5145e84b5414c4110a021df5a02260168c"}, "bad": {"night": "2026-03-06", "sha": "bc84ccab0a4c6474b44b32757f3bd35c3612144a"}, "scope": {"terms": ["toy", "dismissed"], "cases": 1, "spared": ["toy accepted", "toy failing", "toy faster", "toy fixed", "toy open", "toy refuted", "toy retired", "toy steady"]}, "confirmed_on": "2026-03-06", "closed_on": "2026-03-06", "ending": "dismissed", "note": "It is being reverted", "signature": {"by": "lead", "at": "2026-12-31T03:15:29.630557"}}');
INSERT INTO "incident_event" VALUES(24,2,'2026-03-07','recovered',4,4,'{"good": {"night": "2026-03-04", "sha": "67b8bf8d29ea1df436d9c8e59faecae6ed85ac3e"}, "bad": {"night": "2026-03-05", "sha": "26767c5145e84b5414c4110a021df5a02260168c"}, "metric": {"name": "latency", "unit": "ms", "better": "lower"}, "before": 10.0, "after": 15.0, "since": {"night": "2026-03-07", "sha": "eddb6cc76da7774cc483987a6d5cf1d50c365adf"}, "nights": 2, "confirmed": true, "ended_on": "2026-03-07", "ending": "recovered"}');
INSERT INTO "incident_event" VALUES(25,2,'2026-03-07','recovered',NULL,NULL,'{"kind": "regression", "state": "recovered", "opened_on": "2026-03-05", "good": {"night": "2026-03-04", "sha": "67b8bf8d29ea1df436d9c8e59faecae6ed85ac3e"}, "bad": {"night": "2026-03-05", "sha": "26767c5145e84b5414c4110a021df5a02260168c"}, "scope": {"terms": ["toy", "fixed"], "cases": 1, "spared": ["toy accepted", "toy dismissed", "toy failing", "toy faster", "toy open", "toy refuted", "toy retired", "toy steady"]}, "confirmed_on": "2026-03-05", "closed_on": "2026-03-07", "ending": "recovered"}');
INSERT INTO "incident_event" VALUES(26,4,'2026-03-08','joined',5,NULL,'{"good": {"night": "2026-03-07", "sha": "eddb6cc76da7774cc483987a6d5cf1d50c365adf"}, "bad": {"night": "2026-03-08", "sha": "95dd3bb87ebec282c08ac5e2599f8eb00f1c62a7"}, "since": {"night": "2026-03-08", "sha": "95dd3bb87ebec282c08ac5e2599f8eb00f1c62a7"}, "reason": "exit code 1: AssertionError: it broke"}');
INSERT INTO "incident_event" VALUES(27,4,'2026-03-08','opened',NULL,NULL,'{"kind": "failure", "state": "open", "opened_on": "2026-03-08", "good": {"night": "2026-03-07", "sha": "eddb6cc76da7774cc483987a6d5cf1d50c365adf"}, "bad": {"night": "2026-03-08", "sha": "95dd3bb87ebec282c08ac5e2599f8eb00f1c62a7"}, "scope": {"terms": ["toy", "failing"], "cases": 1, "spared": ["toy accepted", "toy dismissed", "toy faster", "toy fixed", "toy open", "toy refuted", "toy retired", "toy steady"]}, "confirmed_on": "2026-03-08"}');
INSERT INTO "incident_event" VALUES(28,4,'2026-03-08','culprit_found',NULL,NULL,'{"kind": "failure", "state": "open", "opened_on": "2026-03-08", "good": {"night": "2026-03-07", "sha": "eddb6cc76da7774cc483987a6d5cf1d50c365adf"}, "bad": {"night": "2026-03-08", "sha": "95dd3bb87ebec282c08ac5e2599f8eb00f1c62a7"}, "scope": {"terms": ["toy", "failing"], "cases": 1, "spared": ["toy accepted", "toy dismissed", "toy faster", "toy fixed", "toy open", "toy refuted", "toy retired", "toy steady"]}, "confirmed_on": "2026-03-08"}');
INSERT INTO "incident_event" VALUES(29,4,'2026-03-08','culprit_found',NULL,NULL,'{"kind": "failure", "state": "open", "opened_on": "2026-03-08", "good": {"night": "2026-03-07", "sha": "eddb6cc76da7774cc483987a6d5cf1d50c365adf"}, "bad": {"night": "2026-03-08", "sha": "95dd3bb87ebec282c08ac5e2599f8eb00f1c62a7"}, "scope": {"terms": ["toy", "failing"], "cases": 1, "spared": ["toy accepted", "toy dismissed", "toy faster", "toy fixed", "toy open", "toy refuted", "toy retired", "toy steady"]}, "confirmed_on": "2026-03-08"}');
INSERT INTO "incident_event" VALUES(30,4,'2026-03-09','updated',5,NULL,'{"good": {"night": "2026-03-07", "sha": "eddb6cc76da7774cc483987a6d5cf1d50c365adf"}, "bad": {"night": "2026-03-08", "sha": "95dd3bb87ebec282c08ac5e2599f8eb00f1c62a7"}, "since": {"night": "2026-03-09", "sha": "d89f16502b835f50c3ea8b9335ecc6b231a42902"}, "nights": 2, "reason": "exit code 1: AssertionError: it broke"}');
INSERT INTO "incident_event" VALUES(31,5,'2026-03-09','joined',6,6,'{"good": {"night": "2026-03-08", "sha": "95dd3bb87ebec282c08ac5e2599f8eb00f1c62a7"}, "bad": {"night": "2026-03-09", "sha": "d89f16502b835f50c3ea8b9335ecc6b231a42902"}, "metric": {"name": "latency", "unit": "ms", "better": "lower"}, "before": 10.0, "after": 20.0}');
INSERT INTO "incident_event" VALUES(32,5,'2026-03-09','suspected',NULL,NULL,'{"kind": "regression", "state": "suspected", "opened_on": "2026-03-09", "good": {"night": "2026-03-08", "sha": "95dd3bb87ebec282c08ac5e2599f8eb00f1c62a7"}, "bad": {"night": "2026-03-09", "sha": "d89f16502b835f50c3ea8b9335ecc6b231a42902"}, "scope": {"terms": ["toy", "refuted"], "cases": 1, "spared": ["toy accepted", "toy dismissed", "toy faster", "toy fixed", "toy open", "toy retired", "toy steady"]}}');
INSERT INTO "incident_event" VALUES(33,5,'2026-03-09','refuted',6,6,'{"good": {"night": "2026-03-08", "sha": "95dd3bb87ebec282c08ac5e2599f8eb00f1c62a7"}, "bad": {"night": "2026-03-09", "sha": "d89f16502b835f50c3ea8b9335ecc6b231a42902"}, "metric": {"name": "latency", "unit": "ms", "better": "lower"}, "before": 10.0, "after": 20.0, "ended_on": "2026-03-09", "ending": "refuted"}');
INSERT INTO "incident_event" VALUES(34,5,'2026-03-09','refuted',NULL,NULL,'{"kind": "regression", "state": "dismissed", "opened_on": "2026-03-09", "good": {"night": "2026-03-08", "sha": "95dd3bb87ebec282c08ac5e2599f8eb00f1c62a7"}, "bad": {"night": "2026-03-09", "sha": "d89f16502b835f50c3ea8b9335ecc6b231a42902"}, "scope": {"terms": ["toy", "refuted"], "cases": 1, "spared": ["toy accepted", "toy dismissed", "toy faster", "toy fixed", "toy open", "toy retired", "toy steady"]}, "closed_on": "2026-03-09", "ending": "refuted"}');
INSERT INTO "incident_event" VALUES(35,4,'2026-03-10','updated',5,NULL,'{"good": {"night": "2026-03-07", "sha": "eddb6cc76da7774cc483987a6d5cf1d50c365adf"}, "bad": {"night": "2026-03-08", "sha": "95dd3bb87ebec282c08ac5e2599f8eb00f1c62a7"}, "since": {"night": "2026-03-10", "sha": "5209904dbe7b5eeee955ca2ffc79f11e49c8a849"}, "nights": 3, "reason": "exit code 1: AssertionError: it broke"}');
INSERT INTO "incident_event" VALUES(36,6,'2026-03-10','joined',7,7,'{"good": {"night": "2026-03-09", "sha": "d89f16502b835f50c3ea8b9335ecc6b231a42902"}, "bad": {"night": "2026-03-10", "sha": "5209904dbe7b5eeee955ca2ffc79f11e49c8a849"}, "metric": {"name": "latency", "unit": "ms", "better": "lower"}, "before": 10.0, "after": 12.0}');
INSERT INTO "incident_event" VALUES(37,6,'2026-03-10','suspected',NULL,NULL,'{"kind": "regression", "state": "suspected", "opened_on": "2026-03-10", "good": {"night": "2026-03-09", "sha": "d89f16502b835f50c3ea8b9335ecc6b231a42902"}, "bad": {"night": "2026-03-10", "sha": "5209904dbe7b5eeee955ca2ffc79f11e49c8a849"}, "scope": {"terms": ["toy", "open"], "cases": 1, "spared": ["toy accepted", "toy dismissed", "toy faster", "toy fixed", "toy refuted", "toy retired", "toy steady"]}}');
INSERT INTO "incident_event" VALUES(38,6,'2026-03-10','confirmed',7,7,'{"good": {"night": "2026-03-09", "sha": "d89f16502b835f50c3ea8b9335ecc6b231a42902"}, "bad": {"night": "2026-03-10", "sha": "5209904dbe7b5eeee955ca2ffc79f11e49c8a849"}, "metric": {"name": "latency", "unit": "ms", "better": "lower"}, "before": 10.0, "after": 12.0, "confirmed": true}');
INSERT INTO "incident_event" VALUES(39,6,'2026-03-10','opened',NULL,NULL,'{"kind": "regression", "state": "open", "opened_on": "2026-03-10", "good": {"night": "2026-03-09", "sha": "d89f16502b835f50c3ea8b9335ecc6b231a42902"}, "bad": {"night": "2026-03-10", "sha": "5209904dbe7b5eeee955ca2ffc79f11e49c8a849"}, "scope": {"terms": ["toy", "open"], "cases": 1, "spared": ["toy accepted", "toy dismissed", "toy faster", "toy fixed", "toy refuted", "toy retired", "toy steady"]}, "confirmed_on": "2026-03-10"}');
INSERT INTO "incident_event" VALUES(40,6,'2026-03-10','culprit_found',NULL,NULL,'{"kind": "regression", "state": "open", "opened_on": "2026-03-10", "good": {"night": "2026-03-09", "sha": "d89f16502b835f50c3ea8b9335ecc6b231a42902"}, "bad": {"night": "2026-03-10", "sha": "5209904dbe7b5eeee955ca2ffc79f11e49c8a849"}, "scope": {"terms": ["toy", "open"], "cases": 1, "spared": ["toy accepted", "toy dismissed", "toy faster", "toy fixed", "toy refuted", "toy retired", "toy steady"]}, "confirmed_on": "2026-03-10"}');
INSERT INTO "incident_event" VALUES(41,6,'2026-03-10','culprit_found',NULL,NULL,'{"kind": "regression", "state": "open", "opened_on": "2026-03-10", "good": {"night": "2026-03-09", "sha": "d89f16502b835f50c3ea8b9335ecc6b231a42902"}, "bad": {"night": "2026-03-10", "sha": "5209904dbe7b5eeee955ca2ffc79f11e49c8a849"}, "scope": {"terms": ["toy", "open"], "cases": 1, "spared": ["toy accepted", "toy dismissed", "toy faster", "toy fixed", "toy refuted", "toy retired", "toy steady"]}, "confirmed_on": "2026-03-10"}');
INSERT INTO "incident_event" VALUES(42,4,'2026-03-11','updated',5,NULL,'{"good": {"night": "2026-03-07", "sha": "eddb6cc76da7774cc483987a6d5cf1d50c365adf"}, "bad": {"night": "2026-03-08", "sha": "95dd3bb87ebec282c08ac5e2599f8eb00f1c62a7"}, "since": {"night": "2026-03-11", "sha": "5ba4fde018f6e9388f88c96488c2e742034dd283"}, "nights": 4, "reason": "exit code 1: AssertionError: it broke"}');
INSERT INTO "incident_event" VALUES(43,6,'2026-03-11','updated',7,7,'{"good": {"night": "2026-03-09", "sha": "d89f16502b835f50c3ea8b9335ecc6b231a42902"}, "bad": {"night": "2026-03-10", "sha": "5209904dbe7b5eeee955ca2ffc79f11e49c8a849"}, "metric": {"name": "latency", "unit": "ms", "better": "lower"}, "before": 10.0, "after": 12.0, "nights": 2, "confirmed": true}');
INSERT INTO "incident_event" VALUES(44,7,'2026-03-11','joined',8,8,'{"good": {"night": "2026-03-10", "sha": "5209904dbe7b5eeee955ca2ffc79f11e49c8a849"}, "bad": {"night": "2026-03-11", "sha": "5ba4fde018f6e9388f88c96488c2e742034dd283"}, "metric": {"name": "latency", "unit": "ms", "better": "lower"}, "before": 10.0, "after": 7.0}');
INSERT INTO "incident_event" VALUES(45,7,'2026-03-11','suspected',NULL,NULL,'{"kind": "improvement", "state": "suspected", "opened_on": "2026-03-11", "good": {"night": "2026-03-10", "sha": "5209904dbe7b5eeee955ca2ffc79f11e49c8a849"}, "bad": {"night": "2026-03-11", "sha": "5ba4fde018f6e9388f88c96488c2e742034dd283"}, "scope": {"terms": ["toy", "faster"], "cases": 1, "spared": ["toy accepted", "toy dismissed", "toy fixed", "toy open", "toy refuted", "toy retired", "toy steady"]}}');
INSERT INTO "incident_event" VALUES(46,7,'2026-03-11','confirmed',8,8,'{"good": {"night": "2026-03-10", "sha": "5209904dbe7b5eeee955ca2ffc79f11e49c8a849"}, "bad": {"night": "2026-03-11", "sha": "5ba4fde018f6e9388f88c96488c2e742034dd283"}, "metric": {"name": "latency", "unit": "ms", "better": "lower"}, "before": 10.0, "after": 7.0, "confirmed": true}');
INSERT INTO "incident_event" VALUES(47,7,'2026-03-11','opened',NULL,NULL,'{"kind": "improvement", "state": "open", "opened_on": "2026-03-11", "good": {"night": "2026-03-10", "sha": "5209904dbe7b5eeee955ca2ffc79f11e49c8a849"}, "bad": {"night": "2026-03-11", "sha": "5ba4fde018f6e9388f88c96488c2e742034dd283"}, "scope": {"terms": ["toy", "faster"], "cases": 1, "spared": ["toy accepted", "toy dismissed", "toy fixed", "toy open", "toy refuted", "toy retired", "toy steady"]}, "confirmed_on": "2026-03-11"}');
INSERT INTO "incident_event" VALUES(48,7,'2026-03-11','culprit_found',NULL,NULL,'{"kind": "improvement", "state": "open", "opened_on": "2026-03-11", "good": {"night": "2026-03-10", "sha": "5209904dbe7b5eeee955ca2ffc79f11e49c8a849"}, "bad": {"night": "2026-03-11", "sha": "5ba4fde018f6e9388f88c96488c2e742034dd283"}, "scope": {"terms": ["toy", "faster"], "cases": 1, "spared": ["toy accepted", "toy dismissed", "toy fixed", "toy open", "toy refuted", "toy retired", "toy steady"]}, "confirmed_on": "2026-03-11"}');
INSERT INTO "incident_event" VALUES(49,7,'2026-03-11','culprit_found',NULL,NULL,'{"kind": "improvement", "state": "open", "opened_on": "2026-03-11", "good": {"night": "2026-03-10", "sha": "5209904dbe7b5eeee955ca2ffc79f11e49c8a849"}, "bad": {"night": "2026-03-11", "sha": "5ba4fde018f6e9388f88c96488c2e742034dd283"}, "scope": {"terms": ["toy", "faster"], "cases": 1, "spared": ["toy accepted", "toy dismissed", "toy fixed", "toy open", "toy refuted", "toy retired", "toy steady"]}, "confirmed_on": "2026-03-11"}');
INSERT INTO "incident_event" VALUES(50,4,'2026-03-12','updated',5,NULL,'{"good": {"night": "2026-03-07", "sha": "eddb6cc76da7774cc483987a6d5cf1d50c365adf"}, "bad": {"night": "2026-03-08", "sha": "95dd3bb87ebec282c08ac5e2599f8eb00f1c62a7"}, "since": {"night": "2026-03-12", "sha": "f6451a33255c0f4f97c6782ea968a8fffc22b46c"}, "nights": 5, "reason": "exit code 1: AssertionError: it broke"}');
INSERT INTO "incident_event" VALUES(51,7,'2026-03-12','updated',8,8,'{"good": {"night": "2026-03-10", "sha": "5209904dbe7b5eeee955ca2ffc79f11e49c8a849"}, "bad": {"night": "2026-03-11", "sha": "5ba4fde018f6e9388f88c96488c2e742034dd283"}, "metric": {"name": "latency", "unit": "ms", "better": "lower"}, "before": 10.0, "after": 7.0, "nights": 2, "confirmed": true}');
INSERT INTO "incident_event" VALUES(52,4,'2026-03-13','updated',5,NULL,'{"good": {"night": "2026-03-07", "sha": "eddb6cc76da7774cc483987a6d5cf1d50c365adf"}, "bad": {"night": "2026-03-08", "sha": "95dd3bb87ebec282c08ac5e2599f8eb00f1c62a7"}, "since": {"night": "2026-03-13", "sha": "ead7cc5cc6f0f4e751c501137112ee99af501f95"}, "nights": 6, "reason": "exit code 1: AssertionError: it broke"}');
CREATE TABLE memo (
	"key" TEXT NOT NULL, 
	value TEXT NOT NULL, 
	PRIMARY KEY ("key")
);
INSERT INTO "memo" VALUES('settings','{"floors": {"latency": {"relative": 0.03}}}');
INSERT INTO "memo" VALUES('announced http://hub.invalid/team/models 2026-03-01','[]');
INSERT INTO "memo" VALUES('announced http://hub.invalid/team/models 2026-03-02','[]');
INSERT INTO "memo" VALUES('announced http://hub.invalid/team/models 2026-03-03','[]');
INSERT INTO "memo" VALUES('announced http://hub.invalid/team/models 2026-03-04','[]');
INSERT INTO "memo" VALUES('announced http://hub.invalid/team/models 2026-03-05','[]');
INSERT INTO "memo" VALUES('announced http://hub.invalid/team/models 2026-03-06','[]');
INSERT INTO "memo" VALUES('announced http://hub.invalid/team/models 2026-03-07','[]');
INSERT INTO "memo" VALUES('announced http://hub.invalid/team/models 2026-03-08','[4]');
INSERT INTO "memo" VALUES('announced http://hub.invalid/team/models 2026-03-09','[]');
INSERT INTO "memo" VALUES('announced http://hub.invalid/team/models 2026-03-10','[]');
INSERT INTO "memo" VALUES('announced http://hub.invalid/team/models 2026-03-11','[]');
INSERT INTO "memo" VALUES('announced http://hub.invalid/team/models 2026-03-12','[]');
INSERT INTO "memo" VALUES('comments read http://hub.invalid/team/models','2026-12-31T03:15:54+00:00');
INSERT INTO "memo" VALUES('announced http://hub.invalid/team/models 2026-03-13','[]');
INSERT INTO "memo" VALUES('results stamp','eef07506b216154c');
INSERT INTO "memo" VALUES('analyse from','2026-03-14');
INSERT INTO "memo" VALUES('analysed up to','2026-03-13');
INSERT INTO "memo" VALUES('analysed with','3');
INSERT INTO "memo" VALUES('issue http://hub.invalid/team/models 202603_project_All_Models_Test_Report_On_main','1');
CREATE TABLE outbox (
	night DATE NOT NULL, 
	line TEXT NOT NULL, 
	version INTEGER NOT NULL, 
	sent_version INTEGER NOT NULL, 
	PRIMARY KEY (night, line)
);
INSERT INTO "outbox" VALUES('2026-03-01','',12,12);
INSERT INTO "outbox" VALUES('2026-03-02','',13,13);
INSERT INTO "outbox" VALUES('2026-03-03','',12,12);
INSERT INTO "outbox" VALUES('2026-03-04','',31,31);
INSERT INTO "outbox" VALUES('2026-03-05','',32,32);
INSERT INTO "outbox" VALUES('2026-03-06','',32,32);
INSERT INTO "outbox" VALUES('2026-03-07','',27,27);
INSERT INTO "outbox" VALUES('2026-03-08','',33,33);
INSERT INTO "outbox" VALUES('2026-03-09','',21,21);
INSERT INTO "outbox" VALUES('2026-03-10','',31,31);
INSERT INTO "outbox" VALUES('2026-03-11','',31,31);
INSERT INTO "outbox" VALUES('2026-03-12','',13,13);
INSERT INTO "outbox" VALUES('2026-03-13','',15,15);
CREATE TABLE package_set (
	digest TEXT NOT NULL, 
	packages TEXT NOT NULL, 
	PRIMARY KEY (digest)
);
CREATE TABLE point (
	run_id INTEGER NOT NULL, 
	series_id INTEGER NOT NULL, 
	value DOUBLE NOT NULL, 
	PRIMARY KEY (run_id, series_id), 
	CONSTRAINT fk_point_run_id FOREIGN KEY(run_id) REFERENCES run (id), 
	CONSTRAINT fk_point_series_id FOREIGN KEY(series_id) REFERENCES series (id)
)
 WITHOUT ROWID

;
INSERT INTO "point" VALUES(1,1,10.0);
INSERT INTO "point" VALUES(1,2,10.0);
INSERT INTO "point" VALUES(1,3,10.0);
INSERT INTO "point" VALUES(1,4,10.0);
INSERT INTO "point" VALUES(1,5,10.0);
INSERT INTO "point" VALUES(1,6,10.0);
INSERT INTO "point" VALUES(1,7,10.0);
INSERT INTO "point" VALUES(1,8,10.0);
INSERT INTO "point" VALUES(1,9,10.0);
INSERT INTO "point" VALUES(2,1,10.0);
INSERT INTO "point" VALUES(2,2,10.0);
INSERT INTO "point" VALUES(2,3,10.0);
INSERT INTO "point" VALUES(2,4,10.0);
INSERT INTO "point" VALUES(2,5,10.0);
INSERT INTO "point" VALUES(2,6,10.0);
INSERT INTO "point" VALUES(2,7,10.0);
INSERT INTO "point" VALUES(2,8,10.0);
INSERT INTO "point" VALUES(2,9,10.0);
INSERT INTO "point" VALUES(3,1,10.0);
INSERT INTO "point" VALUES(3,2,10.0);
INSERT INTO "point" VALUES(3,3,10.0);
INSERT INTO "point" VALUES(3,4,10.0);
INSERT INTO "point" VALUES(3,5,10.0);
INSERT INTO "point" VALUES(3,6,10.0);
INSERT INTO "point" VALUES(3,7,10.0);
INSERT INTO "point" VALUES(3,8,10.0);
INSERT INTO "point" VALUES(3,9,10.0);
INSERT INTO "point" VALUES(4,1,10.0);
INSERT INTO "point" VALUES(4,2,13.0);
INSERT INTO "point" VALUES(4,3,10.0);
INSERT INTO "point" VALUES(4,4,10.0);
INSERT INTO "point" VALUES(4,5,10.0);
INSERT INTO "point" VALUES(4,6,10.0);
INSERT INTO "point" VALUES(4,7,10.0);
INSERT INTO "point" VALUES(4,8,10.0);
INSERT INTO "point" VALUES(4,9,10.0);
INSERT INTO "point" VALUES(5,1,10.0);
INSERT INTO "point" VALUES(5,2,13.0);
INSERT INTO "point" VALUES(5,3,10.0);
INSERT INTO "point" VALUES(5,4,15.0);
INSERT INTO "point" VALUES(5,5,10.0);
INSERT INTO "point" VALUES(5,6,10.0);
INSERT INTO "point" VALUES(5,7,10.0);
INSERT INTO "point" VALUES(5,8,10.0);
INSERT INTO "point" VALUES(5,9,10.0);
INSERT INTO "point" VALUES(6,1,10.0);
INSERT INTO "point" VALUES(6,2,13.0);
INSERT INTO "point" VALUES(6,3,12.0);
INSERT INTO "point" VALUES(6,4,15.0);
INSERT INTO "point" VALUES(6,5,10.0);
INSERT INTO "point" VALUES(6,6,10.0);
INSERT INTO "point" VALUES(6,7,10.0);
INSERT INTO "point" VALUES(6,8,10.0);
INSERT INTO "point" VALUES(6,9,10.0);
INSERT INTO "point" VALUES(7,1,10.0);
INSERT INTO "point" VALUES(7,2,13.0);
INSERT INTO "point" VALUES(7,3,10.0);
INSERT INTO "point" VALUES(7,4,10.0);
INSERT INTO "point" VALUES(7,5,10.0);
INSERT INTO "point" VALUES(7,6,10.0);
INSERT INTO "point" VALUES(7,7,10.0);
INSERT INTO "point" VALUES(7,8,10.0);
INSERT INTO "point" VALUES(7,9,10.0);
INSERT INTO "point" VALUES(8,1,10.0);
INSERT INTO "point" VALUES(8,2,13.0);
INSERT INTO "point" VALUES(8,3,10.0);
INSERT INTO "point" VALUES(8,4,10.0);
INSERT INTO "point" VALUES(8,6,10.0);
INSERT INTO "point" VALUES(8,7,10.0);
INSERT INTO "point" VALUES(8,8,10.0);
INSERT INTO "point" VALUES(8,9,10.0);
INSERT INTO "point" VALUES(9,1,10.0);
INSERT INTO "point" VALUES(9,2,13.0);
INSERT INTO "point" VALUES(9,3,10.0);
INSERT INTO "point" VALUES(9,4,10.0);
INSERT INTO "point" VALUES(9,6,20.0);
INSERT INTO "point" VALUES(9,7,10.0);
INSERT INTO "point" VALUES(9,8,10.0);
INSERT INTO "point" VALUES(9,9,10.0);
INSERT INTO "point" VALUES(10,1,10.0);
INSERT INTO "point" VALUES(10,2,13.0);
INSERT INTO "point" VALUES(10,3,10.0);
INSERT INTO "point" VALUES(10,4,10.0);
INSERT INTO "point" VALUES(10,6,10.0);
INSERT INTO "point" VALUES(10,7,12.0);
INSERT INTO "point" VALUES(10,8,10.0);
INSERT INTO "point" VALUES(10,9,10.0);
INSERT INTO "point" VALUES(11,1,10.0);
INSERT INTO "point" VALUES(11,2,13.0);
INSERT INTO "point" VALUES(11,3,10.0);
INSERT INTO "point" VALUES(11,4,10.0);
INSERT INTO "point" VALUES(11,6,10.0);
INSERT INTO "point" VALUES(11,7,12.0);
INSERT INTO "point" VALUES(11,8,7.0);
INSERT INTO "point" VALUES(11,9,10.0);
INSERT INTO "point" VALUES(12,1,10.0);
INSERT INTO "point" VALUES(12,2,13.0);
INSERT INTO "point" VALUES(12,3,10.0);
INSERT INTO "point" VALUES(12,4,10.0);
INSERT INTO "point" VALUES(12,6,10.0);
INSERT INTO "point" VALUES(12,7,12.0);
INSERT INTO "point" VALUES(12,8,7.0);
INSERT INTO "point" VALUES(12,9,10.0);
INSERT INTO "point" VALUES(13,1,10.0);
INSERT INTO "point" VALUES(13,2,13.0);
INSERT INTO "point" VALUES(13,3,10.0);
INSERT INTO "point" VALUES(13,4,10.0);
INSERT INTO "point" VALUES(13,6,10.0);
INSERT INTO "point" VALUES(13,7,12.0);
INSERT INTO "point" VALUES(13,8,7.0);
INSERT INTO "point" VALUES(13,9,10.0);
CREATE TABLE request (
	"key" TEXT NOT NULL, 
	is_closed BOOLEAN NOT NULL, 
	content TEXT NOT NULL, 
	PRIMARY KEY ("key")
);
INSERT INTO "request" VALUES('http://hub.invalid/team/models 9',1,'{"comment": 9, "issue": 1, "answers": ["Accepted incident 1. Its new level is the baseline. To take that back: `/tracker accept --undo 1`"]}');
CREATE TABLE result (
	run_id INTEGER NOT NULL, 
	bench_case_id INTEGER NOT NULL, 
	status TEXT NOT NULL, 
	reason TEXT NOT NULL, 
	details TEXT NOT NULL, disturbance TEXT DEFAULT '' NOT NULL, rules TEXT DEFAULT '' NOT NULL, counts TEXT DEFAULT '' NOT NULL, 
	PRIMARY KEY (run_id, bench_case_id), 
	CONSTRAINT fk_result_run_id FOREIGN KEY(run_id) REFERENCES run (id), 
	CONSTRAINT fk_result_bench_case_id FOREIGN KEY(bench_case_id) REFERENCES bench_case (id)
)
 WITHOUT ROWID

;
INSERT INTO "result" VALUES(1,1,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(1,2,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(1,3,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(1,4,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(1,5,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(1,6,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(1,7,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(1,8,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(1,9,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(2,1,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(2,2,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(2,3,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(2,4,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(2,5,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(2,6,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(2,7,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(2,8,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(2,9,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(3,1,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(3,2,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(3,3,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(3,4,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(3,5,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(3,6,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(3,7,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(3,8,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(3,9,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(4,1,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(4,2,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(4,3,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(4,4,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(4,5,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(4,6,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(4,7,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(4,8,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(4,9,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(5,1,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(5,2,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(5,3,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(5,4,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(5,5,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(5,6,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(5,7,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(5,8,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(5,9,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(6,1,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(6,2,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(6,3,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(6,4,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(6,5,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(6,6,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(6,7,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(6,8,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(6,9,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(7,1,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(7,2,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(7,3,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(7,4,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(7,5,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(7,6,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(7,7,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(7,8,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(7,9,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(8,1,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(8,2,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(8,3,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(8,4,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(8,5,'failed','{"code": "1", "key": "exit_text", "text": "AssertionError: it broke"}','{"memory_source": "rss", "log_tail": "Traceback (most recent call last):\n  File \"/home/team/cache/checkouts/95dd3bb87ebe/work.py\", line 11, in <module>\n    assert level, \"it broke\"\nAssertionError: it broke", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(8,6,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(8,7,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(8,8,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(8,9,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(9,1,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(9,2,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(9,3,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(9,4,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(9,5,'failed','{"code": "1", "key": "exit_text", "text": "AssertionError: it broke"}','{"memory_source": "rss", "log_tail": "Traceback (most recent call last):\n  File \"/home/team/cache/checkouts/d89f16502b83/work.py\", line 11, in <module>\n    assert level, \"it broke\"\nAssertionError: it broke", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(9,6,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(9,7,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(9,8,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(9,9,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(10,1,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(10,2,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(10,3,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(10,4,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(10,5,'failed','{"code": "1", "key": "exit_text", "text": "AssertionError: it broke"}','{"memory_source": "rss", "log_tail": "Traceback (most recent call last):\n  File \"/home/team/cache/checkouts/5209904dbe7b/work.py\", line 11, in <module>\n    assert level, \"it broke\"\nAssertionError: it broke", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(10,6,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(10,7,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(10,8,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(10,9,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(11,1,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(11,2,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(11,3,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(11,4,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(11,5,'failed','{"code": "1", "key": "exit_text", "text": "AssertionError: it broke"}','{"memory_source": "rss", "log_tail": "Traceback (most recent call last):\n  File \"/home/team/cache/checkouts/5ba4fde018f6/work.py\", line 11, in <module>\n    assert level, \"it broke\"\nAssertionError: it broke", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(11,6,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(11,7,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(11,8,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(11,9,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(12,1,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(12,2,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(12,3,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(12,4,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(12,5,'failed','{"code": "1", "key": "exit_text", "text": "AssertionError: it broke"}','{"memory_source": "rss", "log_tail": "Traceback (most recent call last):\n  File \"/home/team/cache/checkouts/f6451a33255c/work.py\", line 11, in <module>\n    assert level, \"it broke\"\nAssertionError: it broke", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(12,6,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(12,7,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(12,8,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(12,9,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(13,1,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(13,2,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(13,3,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(13,4,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(13,5,'failed','{"code": "1", "key": "exit_text", "text": "AssertionError: it broke"}','{"memory_source": "rss", "log_tail": "Traceback (most recent call last):\n  File \"/home/team/cache/checkouts/ead7cc5cc6f0/work.py\", line 11, in <module>\n    assert level, \"it broke\"\nAssertionError: it broke", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(13,6,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(13,7,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(13,8,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
INSERT INTO "result" VALUES(13,9,'ok','','{"memory_source": "rss", "workload": "e07328199da7"}','','{"metrics": ["latency"]}','');
CREATE TABLE revision (
	id INTEGER NOT NULL, 
	sha TEXT NOT NULL, 
	subject TEXT NOT NULL, 
	repo_url TEXT NOT NULL, 
	position INTEGER, 
	PRIMARY KEY (id), 
	CONSTRAINT uq_revision UNIQUE (sha)
);
INSERT INTO "revision" VALUES(1,'43967c3797f2b180a4b365c6da8ce57348be6550','Change 1.2','',4);
INSERT INTO "revision" VALUES(2,'9f66211f6a4ff2f9a5dab3e81d603d07e6e86ff8','Change 2.2','',7);
INSERT INTO "revision" VALUES(3,'91096fc5e924af64d3e7117eb6a4d041669e9d3e','Change 3.2','',10);
INSERT INTO "revision" VALUES(4,'67b8bf8d29ea1df436d9c8e59faecae6ed85ac3e','Change 4.2','',13);
INSERT INTO "revision" VALUES(5,'26767c5145e84b5414c4110a021df5a02260168c','Change 5.2','',16);
INSERT INTO "revision" VALUES(6,'bc84ccab0a4c6474b44b32757f3bd35c3612144a','Change 6.2','',19);
INSERT INTO "revision" VALUES(7,'eddb6cc76da7774cc483987a6d5cf1d50c365adf','Change 7.2','',22);
INSERT INTO "revision" VALUES(8,'95dd3bb87ebec282c08ac5e2599f8eb00f1c62a7','Change 8.2','',25);
INSERT INTO "revision" VALUES(9,'d89f16502b835f50c3ea8b9335ecc6b231a42902','Change 9.2','',28);
INSERT INTO "revision" VALUES(10,'5209904dbe7b5eeee955ca2ffc79f11e49c8a849','Change 10.2','',31);
INSERT INTO "revision" VALUES(11,'5ba4fde018f6e9388f88c96488c2e742034dd283','Change 11.2','',34);
INSERT INTO "revision" VALUES(12,'f6451a33255c0f4f97c6782ea968a8fffc22b46c','Change 12.2','',37);
INSERT INTO "revision" VALUES(13,'ead7cc5cc6f0f4e751c501137112ee99af501f95','Change 13.2','',40);
CREATE TABLE run (
	id INTEGER NOT NULL, 
	night DATE NOT NULL, 
	revision_id INTEGER NOT NULL, 
	testbed_id INTEGER NOT NULL, 
	attempt INTEGER NOT NULL, 
	line TEXT NOT NULL, 
	purpose TEXT NOT NULL, 
	project TEXT NOT NULL, 
	branch TEXT NOT NULL, 
	tracker_version TEXT NOT NULL, 
	environment TEXT NOT NULL, 
	started_at DATETIME NOT NULL, 
	build_error TEXT, 
	build_log TEXT, measured_at DATETIME, is_tip BOOLEAN, package_set TEXT DEFAULT '' NOT NULL, is_backfill BOOLEAN, 
	PRIMARY KEY (id), 
	CONSTRAINT uq_run UNIQUE (night, revision_id, testbed_id, line, purpose, attempt), 
	CONSTRAINT fk_run_revision_id FOREIGN KEY(revision_id) REFERENCES revision (id), 
	CONSTRAINT fk_run_testbed_id FOREIGN KEY(testbed_id) REFERENCES testbed (id)
);
INSERT INTO "run" VALUES(1,'2026-03-01',1,1,1,'','nightly','project','main','0.1.0','{"python": "3.11.7", "cores": "2", "kernel": "7.3.0-fc-v793"}','2026-12-31 03:15:09.915623',NULL,NULL,'2026-12-31 03:15:09.915623',1,'',0);
INSERT INTO "run" VALUES(2,'2026-03-02',2,1,1,'','nightly','project','main','0.1.0','{"python": "3.11.7", "cores": "2", "kernel": "7.3.0-fc-v793"}','2026-12-31 03:15:11.810409',NULL,NULL,'2026-12-31 03:15:11.810409',1,'',0);
INSERT INTO "run" VALUES(3,'2026-03-03',3,1,1,'','nightly','project','main','0.1.0','{"python": "3.11.7", "cores": "2", "kernel": "7.3.0-fc-v793"}','2026-12-31 03:15:13.538286',NULL,NULL,'2026-12-31 03:15:13.538286',1,'',0);
INSERT INTO "run" VALUES(4,'2026-03-04',4,1,1,'','nightly','project','main','0.1.0','{"python": "3.11.7", "cores": "2", "kernel": "7.3.0-fc-v793"}','2026-12-31 03:15:14.749920',NULL,NULL,'2026-12-31 03:15:14.749920',1,'',0);
INSERT INTO "run" VALUES(5,'2026-03-05',5,1,1,'','nightly','project','main','0.1.0','{"python": "3.11.7", "cores": "2", "kernel": "7.3.0-fc-v793"}','2026-12-31 03:15:19.587980',NULL,NULL,'2026-12-31 03:15:19.587980',1,'',0);
INSERT INTO "run" VALUES(6,'2026-03-06',6,1,1,'','nightly','project','main','0.1.0','{"python": "3.11.7", "cores": "2", "kernel": "7.3.0-fc-v793"}','2026-12-31 03:15:24.572019',NULL,NULL,'2026-12-31 03:15:24.572019',1,'',0);
INSERT INTO "run" VALUES(7,'2026-03-07',7,1,1,'','nightly','project','main','0.1.0','{"python": "3.11.7", "cores": "2", "kernel": "7.3.0-fc-v793"}','2026-12-31 03:15:29.930314',NULL,NULL,'2026-12-31 03:15:29.930314',1,'',0);
INSERT INTO "run" VALUES(8,'2026-03-08',8,1,1,'','nightly','project','main','0.1.0','{"python": "3.11.7", "cores": "2", "kernel": "7.3.0-fc-v793"}','2026-12-31 03:15:34.778088',NULL,NULL,'2026-12-31 03:15:34.778088',1,'',0);
INSERT INTO "run" VALUES(9,'2026-03-09',9,1,1,'','nightly','project','main','0.1.0','{"python": "3.11.7", "cores": "2", "kernel": "7.3.0-fc-v793"}','2026-12-31 03:15:39.986428',NULL,NULL,'2026-12-31 03:15:39.986428',1,'',0);
INSERT INTO "run" VALUES(10,'2026-03-10',10,1,1,'','nightly','project','main','0.1.0','{"python": "3.11.7", "cores": "2", "kernel": "7.3.0-fc-v793"}','2026-12-31 03:15:43.336479',NULL,NULL,'2026-12-31 03:15:43.336479',1,'',0);
INSERT INTO "run" VALUES(11,'2026-03-11',11,1,1,'','nightly','project','main','0.1.0','{"python": "3.11.7", "cores": "2", "kernel": "7.3.0-fc-v793"}','2026-12-31 03:15:48.439230',NULL,NULL,'2026-12-31 03:15:48.439230',1,'',0);
INSERT INTO "run" VALUES(12,'2026-03-12',12,1,1,'','nightly','project','main','0.1.0','{"python": "3.11.7", "cores": "2", "kernel": "7.3.0-fc-v793"}','2026-12-31 03:15:53.428994',NULL,NULL,'2026-12-31 03:15:53.428994',1,'',0);
INSERT INTO "run" VALUES(13,'2026-03-13',13,1,1,'','nightly','project','main','0.1.0','{"python": "3.11.7", "cores": "2", "kernel": "7.3.0-fc-v793"}','2026-12-31 03:15:55.241286',NULL,NULL,'2026-12-31 03:15:55.241286',1,'',0);
CREATE TABLE sample (
	trial_id INTEGER NOT NULL, 
	number INTEGER NOT NULL, 
	metric TEXT NOT NULL, 
	warmup BOOLEAN NOT NULL, 
	value DOUBLE NOT NULL, 
	PRIMARY KEY (trial_id, number), 
	CONSTRAINT fk_sample_trial_id FOREIGN KEY(trial_id) REFERENCES trial (id)
)
 WITHOUT ROWID

;
INSERT INTO "sample" VALUES(1,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(1,1,'memory',0,10.75390625);
INSERT INTO "sample" VALUES(2,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(2,1,'memory',0,10.921875);
INSERT INTO "sample" VALUES(3,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(3,1,'memory',0,10.9140625);
INSERT INTO "sample" VALUES(4,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(4,1,'memory',0,10.87890625);
INSERT INTO "sample" VALUES(5,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(5,1,'memory',0,10.9140625);
INSERT INTO "sample" VALUES(6,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(6,1,'memory',0,10.9140625);
INSERT INTO "sample" VALUES(7,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(7,1,'memory',0,10.9140625);
INSERT INTO "sample" VALUES(8,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(8,1,'memory',0,10.90625);
INSERT INTO "sample" VALUES(9,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(9,1,'memory',0,10.90234375);
INSERT INTO "sample" VALUES(10,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(10,1,'memory',0,10.87890625);
INSERT INTO "sample" VALUES(11,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(11,1,'memory',0,10.90234375);
INSERT INTO "sample" VALUES(12,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(12,1,'memory',0,10.9140625);
INSERT INTO "sample" VALUES(13,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(13,1,'memory',0,10.87890625);
INSERT INTO "sample" VALUES(14,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(14,1,'memory',0,10.890625);
INSERT INTO "sample" VALUES(15,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(15,1,'memory',0,10.9140625);
INSERT INTO "sample" VALUES(16,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(16,1,'memory',0,10.87890625);
INSERT INTO "sample" VALUES(17,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(17,1,'memory',0,10.91015625);
INSERT INTO "sample" VALUES(18,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(18,1,'memory',0,10.91796875);
INSERT INTO "sample" VALUES(19,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(19,1,'memory',0,10.92578125);
INSERT INTO "sample" VALUES(20,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(20,1,'memory',0,10.91015625);
INSERT INTO "sample" VALUES(21,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(21,1,'memory',0,10.9140625);
INSERT INTO "sample" VALUES(22,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(22,1,'memory',0,10.9140625);
INSERT INTO "sample" VALUES(23,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(23,1,'memory',0,10.9140625);
INSERT INTO "sample" VALUES(24,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(24,1,'memory',0,10.8984375);
INSERT INTO "sample" VALUES(25,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(25,1,'memory',0,10.9140625);
INSERT INTO "sample" VALUES(26,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(26,1,'memory',0,10.9140625);
INSERT INTO "sample" VALUES(27,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(27,1,'memory',0,10.9140625);
INSERT INTO "sample" VALUES(28,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(28,1,'memory',0,10.91015625);
INSERT INTO "sample" VALUES(29,0,'latency',0,13.0);
INSERT INTO "sample" VALUES(29,1,'memory',0,10.9140625);
INSERT INTO "sample" VALUES(30,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(30,1,'memory',0,10.9140625);
INSERT INTO "sample" VALUES(31,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(31,1,'memory',0,10.9140625);
INSERT INTO "sample" VALUES(32,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(32,1,'memory',0,10.88671875);
INSERT INTO "sample" VALUES(33,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(33,1,'memory',0,10.9140625);
INSERT INTO "sample" VALUES(34,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(34,1,'memory',0,10.9140625);
INSERT INTO "sample" VALUES(35,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(35,1,'memory',0,10.91796875);
INSERT INTO "sample" VALUES(36,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(36,1,'memory',0,10.91796875);
INSERT INTO "sample" VALUES(37,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(37,1,'memory',0,10.9140625);
INSERT INTO "sample" VALUES(38,0,'latency',0,13.0);
INSERT INTO "sample" VALUES(38,1,'memory',0,10.9140625);
INSERT INTO "sample" VALUES(39,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(39,1,'memory',0,10.9140625);
INSERT INTO "sample" VALUES(40,0,'latency',0,15.0);
INSERT INTO "sample" VALUES(40,1,'memory',0,10.91796875);
INSERT INTO "sample" VALUES(41,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(41,1,'memory',0,10.8984375);
INSERT INTO "sample" VALUES(42,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(42,1,'memory',0,10.9140625);
INSERT INTO "sample" VALUES(43,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(43,1,'memory',0,10.8671875);
INSERT INTO "sample" VALUES(44,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(44,1,'memory',0,10.87890625);
INSERT INTO "sample" VALUES(45,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(45,1,'memory',0,10.91015625);
INSERT INTO "sample" VALUES(46,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(46,1,'memory',0,10.9140625);
INSERT INTO "sample" VALUES(47,0,'latency',0,13.0);
INSERT INTO "sample" VALUES(47,1,'memory',0,10.88671875);
INSERT INTO "sample" VALUES(48,0,'latency',0,12.0);
INSERT INTO "sample" VALUES(48,1,'memory',0,10.87890625);
INSERT INTO "sample" VALUES(49,0,'latency',0,15.0);
INSERT INTO "sample" VALUES(49,1,'memory',0,10.9140625);
INSERT INTO "sample" VALUES(50,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(50,1,'memory',0,10.91015625);
INSERT INTO "sample" VALUES(51,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(51,1,'memory',0,10.87890625);
INSERT INTO "sample" VALUES(52,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(52,1,'memory',0,10.9140625);
INSERT INTO "sample" VALUES(53,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(53,1,'memory',0,10.9140625);
INSERT INTO "sample" VALUES(54,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(54,1,'memory',0,10.9140625);
INSERT INTO "sample" VALUES(55,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(55,1,'memory',0,10.890625);
INSERT INTO "sample" VALUES(56,0,'latency',0,13.0);
INSERT INTO "sample" VALUES(56,1,'memory',0,10.9140625);
INSERT INTO "sample" VALUES(57,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(57,1,'memory',0,10.9140625);
INSERT INTO "sample" VALUES(58,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(58,1,'memory',0,10.89453125);
INSERT INTO "sample" VALUES(59,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(59,1,'memory',0,10.92578125);
INSERT INTO "sample" VALUES(60,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(60,1,'memory',0,10.87890625);
INSERT INTO "sample" VALUES(61,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(61,1,'memory',0,10.9140625);
INSERT INTO "sample" VALUES(62,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(62,1,'memory',0,10.89453125);
INSERT INTO "sample" VALUES(63,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(63,1,'memory',0,10.9140625);
INSERT INTO "sample" VALUES(64,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(64,1,'memory',0,10.796875);
INSERT INTO "sample" VALUES(65,0,'latency',0,13.0);
INSERT INTO "sample" VALUES(65,1,'memory',0,10.9140625);
INSERT INTO "sample" VALUES(66,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(66,1,'memory',0,10.90625);
INSERT INTO "sample" VALUES(67,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(67,1,'memory',0,10.8984375);
INSERT INTO "sample" VALUES(68,0,'memory',0,10.9140625);
INSERT INTO "sample" VALUES(69,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(69,1,'memory',0,10.90625);
INSERT INTO "sample" VALUES(70,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(70,1,'memory',0,10.91015625);
INSERT INTO "sample" VALUES(71,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(71,1,'memory',0,10.9140625);
INSERT INTO "sample" VALUES(72,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(72,1,'memory',0,10.87890625);
INSERT INTO "sample" VALUES(73,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(73,1,'memory',0,10.9140625);
INSERT INTO "sample" VALUES(74,0,'latency',0,13.0);
INSERT INTO "sample" VALUES(74,1,'memory',0,10.90625);
INSERT INTO "sample" VALUES(75,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(75,1,'memory',0,10.9453125);
INSERT INTO "sample" VALUES(76,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(76,1,'memory',0,10.9140625);
INSERT INTO "sample" VALUES(77,0,'memory',0,10.9140625);
INSERT INTO "sample" VALUES(78,0,'latency',0,20.0);
INSERT INTO "sample" VALUES(78,1,'memory',0,10.9140625);
INSERT INTO "sample" VALUES(79,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(79,1,'memory',0,10.9140625);
INSERT INTO "sample" VALUES(80,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(80,1,'memory',0,10.8984375);
INSERT INTO "sample" VALUES(81,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(81,1,'memory',0,10.90625);
INSERT INTO "sample" VALUES(82,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(82,1,'memory',0,10.8984375);
INSERT INTO "sample" VALUES(83,0,'latency',0,13.0);
INSERT INTO "sample" VALUES(83,1,'memory',0,10.90234375);
INSERT INTO "sample" VALUES(84,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(84,1,'memory',0,10.89453125);
INSERT INTO "sample" VALUES(85,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(85,1,'memory',0,10.9296875);
INSERT INTO "sample" VALUES(86,0,'memory',0,10.8984375);
INSERT INTO "sample" VALUES(87,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(87,1,'memory',0,10.88671875);
INSERT INTO "sample" VALUES(88,0,'latency',0,12.0);
INSERT INTO "sample" VALUES(88,1,'memory',0,10.9375);
INSERT INTO "sample" VALUES(89,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(89,1,'memory',0,10.87890625);
INSERT INTO "sample" VALUES(90,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(90,1,'memory',0,10.890625);
INSERT INTO "sample" VALUES(91,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(91,1,'memory',0,10.9140625);
INSERT INTO "sample" VALUES(92,0,'latency',0,13.0);
INSERT INTO "sample" VALUES(92,1,'memory',0,10.9140625);
INSERT INTO "sample" VALUES(93,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(93,1,'memory',0,10.9140625);
INSERT INTO "sample" VALUES(94,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(94,1,'memory',0,10.87890625);
INSERT INTO "sample" VALUES(95,0,'memory',0,10.92578125);
INSERT INTO "sample" VALUES(96,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(96,1,'memory',0,10.921875);
INSERT INTO "sample" VALUES(97,0,'latency',0,12.0);
INSERT INTO "sample" VALUES(97,1,'memory',0,10.87890625);
INSERT INTO "sample" VALUES(98,0,'latency',0,7.0);
INSERT INTO "sample" VALUES(98,1,'memory',0,10.9140625);
INSERT INTO "sample" VALUES(99,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(99,1,'memory',0,10.9140625);
INSERT INTO "sample" VALUES(100,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(100,1,'memory',0,10.875);
INSERT INTO "sample" VALUES(101,0,'latency',0,13.0);
INSERT INTO "sample" VALUES(101,1,'memory',0,10.91015625);
INSERT INTO "sample" VALUES(102,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(102,1,'memory',0,10.9609375);
INSERT INTO "sample" VALUES(103,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(103,1,'memory',0,10.9140625);
INSERT INTO "sample" VALUES(104,0,'memory',0,10.90234375);
INSERT INTO "sample" VALUES(105,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(105,1,'memory',0,10.87890625);
INSERT INTO "sample" VALUES(106,0,'latency',0,12.0);
INSERT INTO "sample" VALUES(106,1,'memory',0,10.89453125);
INSERT INTO "sample" VALUES(107,0,'latency',0,7.0);
INSERT INTO "sample" VALUES(107,1,'memory',0,10.890625);
INSERT INTO "sample" VALUES(108,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(108,1,'memory',0,10.90625);
INSERT INTO "sample" VALUES(109,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(109,1,'memory',0,10.91796875);
INSERT INTO "sample" VALUES(110,0,'latency',0,13.0);
INSERT INTO "sample" VALUES(110,1,'memory',0,10.9140625);
INSERT INTO "sample" VALUES(111,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(111,1,'memory',0,11.06640625);
INSERT INTO "sample" VALUES(112,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(112,1,'memory',0,10.8984375);
INSERT INTO "sample" VALUES(113,0,'memory',0,10.9140625);
INSERT INTO "sample" VALUES(114,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(114,1,'memory',0,10.9140625);
INSERT INTO "sample" VALUES(115,0,'latency',0,12.0);
INSERT INTO "sample" VALUES(115,1,'memory',0,10.88671875);
INSERT INTO "sample" VALUES(116,0,'latency',0,7.0);
INSERT INTO "sample" VALUES(116,1,'memory',0,10.9140625);
INSERT INTO "sample" VALUES(117,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(117,1,'memory',0,10.98828125);
CREATE TABLE series (
	id INTEGER NOT NULL, 
	testbed_id INTEGER NOT NULL, 
	bench_case_id INTEGER NOT NULL, 
	metric TEXT NOT NULL, 
	unit TEXT NOT NULL, 
	better TEXT NOT NULL, 
	PRIMARY KEY (id), 
	CONSTRAINT uq_series UNIQUE (testbed_id, bench_case_id, metric, unit), 
	CONSTRAINT fk_series_testbed_id FOREIGN KEY(testbed_id) REFERENCES testbed (id), 
	CONSTRAINT fk_series_bench_case_id FOREIGN KEY(bench_case_id) REFERENCES bench_case (id)
);
INSERT INTO "series" VALUES(1,1,1,'latency','ms','lower');
INSERT INTO "series" VALUES(2,1,2,'latency','ms','lower');
INSERT INTO "series" VALUES(3,1,3,'latency','ms','lower');
INSERT INTO "series" VALUES(4,1,4,'latency','ms','lower');
INSERT INTO "series" VALUES(5,1,5,'latency','ms','lower');
INSERT INTO "series" VALUES(6,1,6,'latency','ms','lower');
INSERT INTO "series" VALUES(7,1,7,'latency','ms','lower');
INSERT INTO "series" VALUES(8,1,8,'latency','ms','lower');
INSERT INTO "series" VALUES(9,1,9,'latency','ms','lower');
CREATE TABLE testbed (
	id INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	fingerprint TEXT NOT NULL, 
	PRIMARY KEY (id), 
	CONSTRAINT uq_testbed UNIQUE (name, fingerprint)
);
INSERT INTO "testbed" VALUES(1,'box','AMD EPYC');
CREATE TABLE trial (
	id INTEGER NOT NULL, 
	run_id INTEGER NOT NULL, 
	bench_case_id INTEGER NOT NULL, 
	status TEXT NOT NULL, 
	reason TEXT NOT NULL, 
	log TEXT NOT NULL, 
	details TEXT NOT NULL, 
	duration_s DOUBLE NOT NULL, disturbance TEXT DEFAULT '' NOT NULL, 
	PRIMARY KEY (id), 
	CONSTRAINT fk_trial_run_id FOREIGN KEY(run_id) REFERENCES run (id), 
	CONSTRAINT fk_trial_bench_case_id FOREIGN KEY(bench_case_id) REFERENCES bench_case (id)
);
INSERT INTO "trial" VALUES(1,1,1,'ok','','/home/team/logs/2026-03-01/db-tracker/43967c3797f2-1/toy_steady.1.log','{"memory_source": "rss"}',9.8121664000018427032e-02,'');
INSERT INTO "trial" VALUES(2,1,2,'ok','','/home/team/logs/2026-03-01/db-tracker/43967c3797f2-1/toy_accepted.1.log','{"memory_source": "rss"}',9.06094389999907434685e-02,'');
INSERT INTO "trial" VALUES(3,1,3,'ok','','/home/team/logs/2026-03-01/db-tracker/43967c3797f2-1/toy_dismissed.1.log','{"memory_source": "rss"}',0.0876139530000728,'');
INSERT INTO "trial" VALUES(4,1,4,'ok','','/home/team/logs/2026-03-01/db-tracker/43967c3797f2-1/toy_fixed.1.log','{"memory_source": "rss"}',8.54130990001067402772e-02,'');
INSERT INTO "trial" VALUES(5,1,5,'ok','','/home/team/logs/2026-03-01/db-tracker/43967c3797f2-1/toy_failing.1.log','{"memory_source": "rss"}',8.6942461000035109464e-02,'');
INSERT INTO "trial" VALUES(6,1,6,'ok','','/home/team/logs/2026-03-01/db-tracker/43967c3797f2-1/toy_refuted.1.log','{"memory_source": "rss"}',8.35095279999222839251e-02,'');
INSERT INTO "trial" VALUES(7,1,7,'ok','','/home/team/logs/2026-03-01/db-tracker/43967c3797f2-1/toy_open.1.log','{"memory_source": "rss"}',9.50893589999850519234e-02,'');
INSERT INTO "trial" VALUES(8,1,8,'ok','','/home/team/logs/2026-03-01/db-tracker/43967c3797f2-1/toy_faster.1.log','{"memory_source": "rss"}',0.0935438520000389,'');
INSERT INTO "trial" VALUES(9,1,9,'ok','','/home/team/logs/2026-03-01/db-tracker/43967c3797f2-1/toy_retired.1.log','{"memory_source": "rss"}',8.99970999998913612216e-02,'');
INSERT INTO "trial" VALUES(10,2,1,'ok','','/home/team/logs/2026-03-02/db-tracker/9f66211f6a4f-2/toy_steady.1.log','{"memory_source": "rss"}',9.95329239999591663945e-02,'');
INSERT INTO "trial" VALUES(11,2,2,'ok','','/home/team/logs/2026-03-02/db-tracker/9f66211f6a4f-2/toy_accepted.1.log','{"memory_source": "rss"}',8.44926809998014505254e-02,'');
INSERT INTO "trial" VALUES(12,2,3,'ok','','/home/team/logs/2026-03-02/db-tracker/9f66211f6a4f-2/toy_dismissed.1.log','{"memory_source": "rss"}',8.94478249999792751623e-02,'');
INSERT INTO "trial" VALUES(13,2,4,'ok','','/home/team/logs/2026-03-02/db-tracker/9f66211f6a4f-2/toy_fixed.1.log','{"memory_source": "rss"}',8.18296720001399080501e-02,'');
INSERT INTO "trial" VALUES(14,2,5,'ok','','/home/team/logs/2026-03-02/db-tracker/9f66211f6a4f-2/toy_failing.1.log','{"memory_source": "rss"}',8.87879990000328689347e-02,'');
INSERT INTO "trial" VALUES(15,2,6,'ok','','/home/team/logs/2026-03-02/db-tracker/9f66211f6a4f-2/toy_refuted.1.log','{"memory_source": "rss"}',9.77417609999520209385e-02,'');
INSERT INTO "trial" VALUES(16,2,7,'ok','','/home/team/logs/2026-03-02/db-tracker/9f66211f6a4f-2/toy_open.1.log','{"memory_source": "rss"}',1.06912752999960503075e-01,'');
INSERT INTO "trial" VALUES(17,2,8,'ok','','/home/team/logs/2026-03-02/db-tracker/9f66211f6a4f-2/toy_faster.1.log','{"memory_source": "rss"}',1.01016462999950817902e-01,'');
INSERT INTO "trial" VALUES(18,2,9,'ok','','/home/team/logs/2026-03-02/db-tracker/9f66211f6a4f-2/toy_retired.1.log','{"memory_source": "rss"}',1.02305447000162530457e-01,'');
INSERT INTO "trial" VALUES(19,3,1,'ok','','/home/team/logs/2026-03-03/db-tracker/91096fc5e924-3/toy_steady.1.log','{"memory_source": "rss"}',6.07578230001308838836e-02,'');
INSERT INTO "trial" VALUES(20,3,2,'ok','','/home/team/logs/2026-03-03/db-tracker/91096fc5e924-3/toy_accepted.1.log','{"memory_source": "rss"}',6.3262028999815811403e-02,'');
INSERT INTO "trial" VALUES(21,3,3,'ok','','/home/team/logs/2026-03-03/db-tracker/91096fc5e924-3/toy_dismissed.1.log','{"memory_source": "rss"}',0.0640188490001492,'');
INSERT INTO "trial" VALUES(22,3,4,'ok','','/home/team/logs/2026-03-03/db-tracker/91096fc5e924-3/toy_fixed.1.log','{"memory_source": "rss"}',0.0600327299998753,'');
INSERT INTO "trial" VALUES(23,3,5,'ok','','/home/team/logs/2026-03-03/db-tracker/91096fc5e924-3/toy_failing.1.log','{"memory_source": "rss"}',6.26797510001324553741e-02,'');
INSERT INTO "trial" VALUES(24,3,6,'ok','','/home/team/logs/2026-03-03/db-tracker/91096fc5e924-3/toy_refuted.1.log','{"memory_source": "rss"}',6.5945402999886937323e-02,'');
INSERT INTO "trial" VALUES(25,3,7,'ok','','/home/team/logs/2026-03-03/db-tracker/91096fc5e924-3/toy_open.1.log','{"memory_source": "rss"}',0.0638460700001815,'');
INSERT INTO "trial" VALUES(26,3,8,'ok','','/home/team/logs/2026-03-03/db-tracker/91096fc5e924-3/toy_faster.1.log','{"memory_source": "rss"}',6.61113510000177484471e-02,'');
INSERT INTO "trial" VALUES(27,3,9,'ok','','/home/team/logs/2026-03-03/db-tracker/91096fc5e924-3/toy_retired.1.log','{"memory_source": "rss"}',6.79693439999482507118e-02,'');
INSERT INTO "trial" VALUES(28,4,1,'ok','','/home/team/logs/2026-03-04/db-tracker/67b8bf8d29ea-4/toy_steady.1.log','{"memory_source": "rss"}',8.78402349999305442906e-02,'');
INSERT INTO "trial" VALUES(29,4,2,'ok','','/home/team/logs/2026-03-04/db-tracker/67b8bf8d29ea-4/toy_accepted.1.log','{"memory_source": "rss"}',9.70703189998403104254e-02,'');
INSERT INTO "trial" VALUES(30,4,3,'ok','','/home/team/logs/2026-03-04/db-tracker/67b8bf8d29ea-4/toy_dismissed.1.log','{"memory_source": "rss"}',9.68286429999807296553e-02,'');
INSERT INTO "trial" VALUES(31,4,4,'ok','','/home/team/logs/2026-03-04/db-tracker/67b8bf8d29ea-4/toy_fixed.1.log','{"memory_source": "rss"}',0.0852147220000461,'');
INSERT INTO "trial" VALUES(32,4,5,'ok','','/home/team/logs/2026-03-04/db-tracker/67b8bf8d29ea-4/toy_failing.1.log','{"memory_source": "rss"}',9.05084670000633195741e-02,'');
INSERT INTO "trial" VALUES(33,4,6,'ok','','/home/team/logs/2026-03-04/db-tracker/67b8bf8d29ea-4/toy_refuted.1.log','{"memory_source": "rss"}',0.09520997300001,'');
INSERT INTO "trial" VALUES(34,4,7,'ok','','/home/team/logs/2026-03-04/db-tracker/67b8bf8d29ea-4/toy_open.1.log','{"memory_source": "rss"}',9.4940300999951432459e-02,'');
INSERT INTO "trial" VALUES(35,4,8,'ok','','/home/team/logs/2026-03-04/db-tracker/67b8bf8d29ea-4/toy_faster.1.log','{"memory_source": "rss"}',9.55131789999086322495e-02,'');
INSERT INTO "trial" VALUES(36,4,9,'ok','','/home/team/logs/2026-03-04/db-tracker/67b8bf8d29ea-4/toy_retired.1.log','{"memory_source": "rss"}',9.50509299998429924016e-02,'');
INSERT INTO "trial" VALUES(37,5,1,'ok','','/home/team/logs/2026-03-05/db-tracker/26767c5145e8-5/toy_steady.1.log','{"memory_source": "rss"}',9.11660439999195659765e-02,'');
INSERT INTO "trial" VALUES(38,5,2,'ok','','/home/team/logs/2026-03-05/db-tracker/26767c5145e8-5/toy_accepted.1.log','{"memory_source": "rss"}',9.30046280000169645063e-02,'');
INSERT INTO "trial" VALUES(39,5,3,'ok','','/home/team/logs/2026-03-05/db-tracker/26767c5145e8-5/toy_dismissed.1.log','{"memory_source": "rss"}',9.21112840001114818733e-02,'');
INSERT INTO "trial" VALUES(40,5,4,'ok','','/home/team/logs/2026-03-05/db-tracker/26767c5145e8-5/toy_fixed.1.log','{"memory_source": "rss"}',8.97143509998841182095e-02,'');
INSERT INTO "trial" VALUES(41,5,5,'ok','','/home/team/logs/2026-03-05/db-tracker/26767c5145e8-5/toy_failing.1.log','{"memory_source": "rss"}',8.93795719998706772457e-02,'');
INSERT INTO "trial" VALUES(42,5,6,'ok','','/home/team/logs/2026-03-05/db-tracker/26767c5145e8-5/toy_refuted.1.log','{"memory_source": "rss"}',8.98465679999844724079e-02,'');
INSERT INTO "trial" VALUES(43,5,7,'ok','','/home/team/logs/2026-03-05/db-tracker/26767c5145e8-5/toy_open.1.log','{"memory_source": "rss"}',8.26904499999727704562e-02,'');
INSERT INTO "trial" VALUES(44,5,8,'ok','','/home/team/logs/2026-03-05/db-tracker/26767c5145e8-5/toy_faster.1.log','{"memory_source": "rss"}',9.64719209998747828649e-02,'');
INSERT INTO "trial" VALUES(45,5,9,'ok','','/home/team/logs/2026-03-05/db-tracker/26767c5145e8-5/toy_retired.1.log','{"memory_source": "rss"}',9.51800370000910334056e-02,'');
INSERT INTO "trial" VALUES(46,6,1,'ok','','/home/team/logs/2026-03-06/db-tracker/bc84ccab0a4c-6/toy_steady.1.log','{"memory_source": "rss"}',1.00314030999925307696e-01,'');
INSERT INTO "trial" VALUES(47,6,2,'ok','','/home/team/logs/2026-03-06/db-tracker/bc84ccab0a4c-6/toy_accepted.1.log','{"memory_source": "rss"}',1.02553736999880129587e-01,'');
INSERT INTO "trial" VALUES(48,6,3,'ok','','/home/team/logs/2026-03-06/db-tracker/bc84ccab0a4c-6/toy_dismissed.1.log','{"memory_source": "rss"}',9.0088845000082073966e-02,'');
INSERT INTO "trial" VALUES(49,6,4,'ok','','/home/team/logs/2026-03-06/db-tracker/bc84ccab0a4c-6/toy_fixed.1.log','{"memory_source": "rss"}',8.86817020000307820737e-02,'');
INSERT INTO "trial" VALUES(50,6,5,'ok','','/home/team/logs/2026-03-06/db-tracker/bc84ccab0a4c-6/toy_failing.1.log','{"memory_source": "rss"}',0.0971910900000239,'');
INSERT INTO "trial" VALUES(51,6,6,'ok','','/home/team/logs/2026-03-06/db-tracker/bc84ccab0a4c-6/toy_refuted.1.log','{"memory_source": "rss"}',8.5250891999976374791e-02,'');
INSERT INTO "trial" VALUES(52,6,7,'ok','','/home/team/logs/2026-03-06/db-tracker/bc84ccab0a4c-6/toy_open.1.log','{"memory_source": "rss"}',6.56365830000140704214e-02,'');
INSERT INTO "trial" VALUES(53,6,8,'ok','','/home/team/logs/2026-03-06/db-tracker/bc84ccab0a4c-6/toy_faster.1.log','{"memory_source": "rss"}',8.34268550001979747321e-02,'');
INSERT INTO "trial" VALUES(54,6,9,'ok','','/home/team/logs/2026-03-06/db-tracker/bc84ccab0a4c-6/toy_retired.1.log','{"memory_source": "rss"}',8.78804849999141879379e-02,'');
INSERT INTO "trial" VALUES(55,7,1,'ok','','/home/team/logs/2026-03-07/db-tracker/eddb6cc76da7-7/toy_steady.1.log','{"memory_source": "rss"}',1.13445931999876847839e-01,'');
INSERT INTO "trial" VALUES(56,7,2,'ok','','/home/team/logs/2026-03-07/db-tracker/eddb6cc76da7-7/toy_accepted.1.log','{"memory_source": "rss"}',1.17300857999907748308e-01,'');
INSERT INTO "trial" VALUES(57,7,3,'ok','','/home/team/logs/2026-03-07/db-tracker/eddb6cc76da7-7/toy_dismissed.1.log','{"memory_source": "rss"}',1.160570869999446586e-01,'');
INSERT INTO "trial" VALUES(58,7,4,'ok','','/home/team/logs/2026-03-07/db-tracker/eddb6cc76da7-7/toy_fixed.1.log','{"memory_source": "rss"}',1.27906499000118856201e-01,'');
INSERT INTO "trial" VALUES(59,7,5,'ok','','/home/team/logs/2026-03-07/db-tracker/eddb6cc76da7-7/toy_failing.1.log','{"memory_source": "rss"}',1.06361548999984734109e-01,'');
INSERT INTO "trial" VALUES(60,7,6,'ok','','/home/team/logs/2026-03-07/db-tracker/eddb6cc76da7-7/toy_refuted.1.log','{"memory_source": "rss"}',1.12753981999958341475e-01,'');
INSERT INTO "trial" VALUES(61,7,7,'ok','','/home/team/logs/2026-03-07/db-tracker/eddb6cc76da7-7/toy_open.1.log','{"memory_source": "rss"}',9.39486310001029778504e-02,'');
INSERT INTO "trial" VALUES(62,7,8,'ok','','/home/team/logs/2026-03-07/db-tracker/eddb6cc76da7-7/toy_faster.1.log','{"memory_source": "rss"}',0.0886355459999777,'');
INSERT INTO "trial" VALUES(63,7,9,'ok','','/home/team/logs/2026-03-07/db-tracker/eddb6cc76da7-7/toy_retired.1.log','{"memory_source": "rss"}',0.0943309220001538,'');
INSERT INTO "trial" VALUES(64,8,1,'ok','','/home/team/logs/2026-03-08/db-tracker/95dd3bb87ebe-8/toy_steady.1.log','{"memory_source": "rss"}',1.11883208999870475963e-01,'');
INSERT INTO "trial" VALUES(65,8,2,'ok','','/home/team/logs/2026-03-08/db-tracker/95dd3bb87ebe-8/toy_accepted.1.log','{"memory_source": "rss"}',1.0353018000000702159e-01,'');
INSERT INTO "trial" VALUES(66,8,3,'ok','','/home/team/logs/2026-03-08/db-tracker/95dd3bb87ebe-8/toy_dismissed.1.log','{"memory_source": "rss"}',9.38570400001026428071e-02,'');
INSERT INTO "trial" VALUES(67,8,4,'ok','','/home/team/logs/2026-03-08/db-tracker/95dd3bb87ebe-8/toy_fixed.1.log','{"memory_source": "rss"}',9.45959560001483623636e-02,'');
INSERT INTO "trial" VALUES(68,8,5,'failed','{"code": "1", "key": "exit_text", "text": "AssertionError: it broke"}','/home/team/logs/2026-03-08/db-tracker/95dd3bb87ebe-8/toy_failing.1.log','{"memory_source": "rss", "log_tail": "Traceback (most recent call last):\n  File \"/home/team/cache/checkouts/95dd3bb87ebe/work.py\", line 11, in <module>\n    assert level, \"it broke\"\nAssertionError: it broke"}',1.13014647999989392701e-01,'');
INSERT INTO "trial" VALUES(69,8,6,'ok','','/home/team/logs/2026-03-08/db-tracker/95dd3bb87ebe-8/toy_refuted.1.log','{"memory_source": "rss"}',9.73495319999528874177e-02,'');
INSERT INTO "trial" VALUES(70,8,7,'ok','','/home/team/logs/2026-03-08/db-tracker/95dd3bb87ebe-8/toy_open.1.log','{"memory_source": "rss"}',1.03486083000007056398e-01,'');
INSERT INTO "trial" VALUES(71,8,8,'ok','','/home/team/logs/2026-03-08/db-tracker/95dd3bb87ebe-8/toy_faster.1.log','{"memory_source": "rss"}',1.02328751999948508455e-01,'');
INSERT INTO "trial" VALUES(72,8,9,'ok','','/home/team/logs/2026-03-08/db-tracker/95dd3bb87ebe-8/toy_retired.1.log','{"memory_source": "rss"}',9.42683529999612801475e-02,'');
INSERT INTO "trial" VALUES(73,9,1,'ok','','/home/team/logs/2026-03-09/db-tracker/d89f16502b83-9/toy_steady.1.log','{"memory_source": "rss"}',1.02244505000044227926e-01,'');
INSERT INTO "trial" VALUES(74,9,2,'ok','','/home/team/logs/2026-03-09/db-tracker/d89f16502b83-9/toy_accepted.1.log','{"memory_source": "rss"}',0.0862225060000128,'');
INSERT INTO "trial" VALUES(75,9,3,'ok','','/home/team/logs/2026-03-09/db-tracker/d89f16502b83-9/toy_dismissed.1.log','{"memory_source": "rss"}',9.80614120001064293319e-02,'');
INSERT INTO "trial" VALUES(76,9,4,'ok','','/home/team/logs/2026-03-09/db-tracker/d89f16502b83-9/toy_fixed.1.log','{"memory_source": "rss"}',0.112787808000121,'');
INSERT INTO "trial" VALUES(77,9,5,'failed','{"code": "1", "key": "exit_text", "text": "AssertionError: it broke"}','/home/team/logs/2026-03-09/db-tracker/d89f16502b83-9/toy_failing.1.log','{"memory_source": "rss", "log_tail": "Traceback (most recent call last):\n  File \"/home/team/cache/checkouts/d89f16502b83/work.py\", line 11, in <module>\n    assert level, \"it broke\"\nAssertionError: it broke"}',0.092006647000062,'');
INSERT INTO "trial" VALUES(78,9,6,'ok','','/home/team/logs/2026-03-09/db-tracker/d89f16502b83-9/toy_refuted.1.log','{"memory_source": "rss"}',9.96232439999857888324e-02,'');
INSERT INTO "trial" VALUES(79,9,7,'ok','','/home/team/logs/2026-03-09/db-tracker/d89f16502b83-9/toy_open.1.log','{"memory_source": "rss"}',8.03054860000429471256e-02,'');
INSERT INTO "trial" VALUES(80,9,8,'ok','','/home/team/logs/2026-03-09/db-tracker/d89f16502b83-9/toy_faster.1.log','{"memory_source": "rss"}',8.82398070000363077269e-02,'');
INSERT INTO "trial" VALUES(81,9,9,'ok','','/home/team/logs/2026-03-09/db-tracker/d89f16502b83-9/toy_retired.1.log','{"memory_source": "rss"}',1.02169633999892539577e-01,'');
INSERT INTO "trial" VALUES(82,10,1,'ok','','/home/team/logs/2026-03-10/db-tracker/5209904dbe7b-10/toy_steady.1.log','{"memory_source": "rss"}',9.44656570000006468035e-02,'');
INSERT INTO "trial" VALUES(83,10,2,'ok','','/home/team/logs/2026-03-10/db-tracker/5209904dbe7b-10/toy_accepted.1.log','{"memory_source": "rss"}',1.02435028999934729654e-01,'');
INSERT INTO "trial" VALUES(84,10,3,'ok','','/home/team/logs/2026-03-10/db-tracker/5209904dbe7b-10/toy_dismissed.1.log','{"memory_source": "rss"}',1.01288909000004423432e-01,'');
INSERT INTO "trial" VALUES(85,10,4,'ok','','/home/team/logs/2026-03-10/db-tracker/5209904dbe7b-10/toy_fixed.1.log','{"memory_source": "rss"}',0.0988732240000445,'');
INSERT INTO "trial" VALUES(86,10,5,'failed','{"code": "1", "key": "exit_text", "text": "AssertionError: it broke"}','/home/team/logs/2026-03-10/db-tracker/5209904dbe7b-10/toy_failing.1.log','{"memory_source": "rss", "log_tail": "Traceback (most recent call last):\n  File \"/home/team/cache/checkouts/5209904dbe7b/work.py\", line 11, in <module>\n    assert level, \"it broke\"\nAssertionError: it broke"}',1.03697282999974049744e-01,'');
INSERT INTO "trial" VALUES(87,10,6,'ok','','/home/team/logs/2026-03-10/db-tracker/5209904dbe7b-10/toy_refuted.1.log','{"memory_source": "rss"}',8.78153030000703438417e-02,'');
INSERT INTO "trial" VALUES(88,10,7,'ok','','/home/team/logs/2026-03-10/db-tracker/5209904dbe7b-10/toy_open.1.log','{"memory_source": "rss"}',9.22742570000991690903e-02,'');
INSERT INTO "trial" VALUES(89,10,8,'ok','','/home/team/logs/2026-03-10/db-tracker/5209904dbe7b-10/toy_faster.1.log','{"memory_source": "rss"}',1.04152212999906623736e-01,'');
INSERT INTO "trial" VALUES(90,10,9,'ok','','/home/team/logs/2026-03-10/db-tracker/5209904dbe7b-10/toy_retired.1.log','{"memory_source": "rss"}',9.77052119999370916048e-02,'');
INSERT INTO "trial" VALUES(91,11,1,'ok','','/home/team/logs/2026-03-11/db-tracker/5ba4fde018f6-11/toy_steady.1.log','{"memory_source": "rss"}',9.27447290000600332859e-02,'');
INSERT INTO "trial" VALUES(92,11,2,'ok','','/home/team/logs/2026-03-11/db-tracker/5ba4fde018f6-11/toy_accepted.1.log','{"memory_source": "rss"}',9.35632309999618883011e-02,'');
INSERT INTO "trial" VALUES(93,11,3,'ok','','/home/team/logs/2026-03-11/db-tracker/5ba4fde018f6-11/toy_dismissed.1.log','{"memory_source": "rss"}',0.0923390240000117,'');
INSERT INTO "trial" VALUES(94,11,4,'ok','','/home/team/logs/2026-03-11/db-tracker/5ba4fde018f6-11/toy_fixed.1.log','{"memory_source": "rss"}',0.0921402769999986,'');
INSERT INTO "trial" VALUES(95,11,5,'failed','{"code": "1", "key": "exit_text", "text": "AssertionError: it broke"}','/home/team/logs/2026-03-11/db-tracker/5ba4fde018f6-11/toy_failing.1.log','{"memory_source": "rss", "log_tail": "Traceback (most recent call last):\n  File \"/home/team/cache/checkouts/5ba4fde018f6/work.py\", line 11, in <module>\n    assert level, \"it broke\"\nAssertionError: it broke"}',8.79961939999702735804e-02,'');
INSERT INTO "trial" VALUES(96,11,6,'ok','','/home/team/logs/2026-03-11/db-tracker/5ba4fde018f6-11/toy_refuted.1.log','{"memory_source": "rss"}',1.03660157999911461956e-01,'');
INSERT INTO "trial" VALUES(97,11,7,'ok','','/home/team/logs/2026-03-11/db-tracker/5ba4fde018f6-11/toy_open.1.log','{"memory_source": "rss"}',1.01811644999997952254e-01,'');
INSERT INTO "trial" VALUES(98,11,8,'ok','','/home/team/logs/2026-03-11/db-tracker/5ba4fde018f6-11/toy_faster.1.log','{"memory_source": "rss"}',1.00342175999912797124e-01,'');
INSERT INTO "trial" VALUES(99,11,9,'ok','','/home/team/logs/2026-03-11/db-tracker/5ba4fde018f6-11/toy_retired.1.log','{"memory_source": "rss"}',9.8251270999980988563e-02,'');
INSERT INTO "trial" VALUES(100,12,1,'ok','','/home/team/logs/2026-03-12/db-tracker/f6451a33255c-12/toy_steady.1.log','{"memory_source": "rss"}',1.08393649999925401061e-01,'');
INSERT INTO "trial" VALUES(101,12,2,'ok','','/home/team/logs/2026-03-12/db-tracker/f6451a33255c-12/toy_accepted.1.log','{"memory_source": "rss"}',1.1150922999991053075e-01,'');
INSERT INTO "trial" VALUES(102,12,3,'ok','','/home/team/logs/2026-03-12/db-tracker/f6451a33255c-12/toy_dismissed.1.log','{"memory_source": "rss"}',1.06707334000020637176e-01,'');
INSERT INTO "trial" VALUES(103,12,4,'ok','','/home/team/logs/2026-03-12/db-tracker/f6451a33255c-12/toy_fixed.1.log','{"memory_source": "rss"}',9.9263427000096271513e-02,'');
INSERT INTO "trial" VALUES(104,12,5,'failed','{"code": "1", "key": "exit_text", "text": "AssertionError: it broke"}','/home/team/logs/2026-03-12/db-tracker/f6451a33255c-12/toy_failing.1.log','{"memory_source": "rss", "log_tail": "Traceback (most recent call last):\n  File \"/home/team/cache/checkouts/f6451a33255c/work.py\", line 11, in <module>\n    assert level, \"it broke\"\nAssertionError: it broke"}',1.05032243999858110328e-01,'');
INSERT INTO "trial" VALUES(105,12,6,'ok','','/home/team/logs/2026-03-12/db-tracker/f6451a33255c-12/toy_refuted.1.log','{"memory_source": "rss"}',9.75747160000537405721e-02,'');
INSERT INTO "trial" VALUES(106,12,7,'ok','','/home/team/logs/2026-03-12/db-tracker/f6451a33255c-12/toy_open.1.log','{"memory_source": "rss"}',9.60090400001263333251e-02,'');
INSERT INTO "trial" VALUES(107,12,8,'ok','','/home/team/logs/2026-03-12/db-tracker/f6451a33255c-12/toy_faster.1.log','{"memory_source": "rss"}',9.37617510001018672483e-02,'');
INSERT INTO "trial" VALUES(108,12,9,'ok','','/home/team/logs/2026-03-12/db-tracker/f6451a33255c-12/toy_retired.1.log','{"memory_source": "rss"}',9.44454660000246803974e-02,'');
INSERT INTO "trial" VALUES(109,13,1,'ok','','/home/team/logs/2026-03-13/db-tracker/ead7cc5cc6f0-13/toy_steady.1.log','{"memory_source": "rss"}',1.02041832999930193182e-01,'');
INSERT INTO "trial" VALUES(110,13,2,'ok','','/home/team/logs/2026-03-13/db-tracker/ead7cc5cc6f0-13/toy_accepted.1.log','{"memory_source": "rss"}',9.92555049999737093457e-02,'');
INSERT INTO "trial" VALUES(111,13,3,'ok','','/home/team/logs/2026-03-13/db-tracker/ead7cc5cc6f0-13/toy_dismissed.1.log','{"memory_source": "rss"}',9.44837790000292443437e-02,'');
INSERT INTO "trial" VALUES(112,13,4,'ok','','/home/team/logs/2026-03-13/db-tracker/ead7cc5cc6f0-13/toy_fixed.1.log','{"memory_source": "rss"}',9.78196020000723365228e-02,'');
INSERT INTO "trial" VALUES(113,13,5,'failed','{"code": "1", "key": "exit_text", "text": "AssertionError: it broke"}','/home/team/logs/2026-03-13/db-tracker/ead7cc5cc6f0-13/toy_failing.1.log','{"memory_source": "rss", "log_tail": "Traceback (most recent call last):\n  File \"/home/team/cache/checkouts/ead7cc5cc6f0/work.py\", line 11, in <module>\n    assert level, \"it broke\"\nAssertionError: it broke"}',9.58572040001399727771e-02,'');
INSERT INTO "trial" VALUES(114,13,6,'ok','','/home/team/logs/2026-03-13/db-tracker/ead7cc5cc6f0-13/toy_refuted.1.log','{"memory_source": "rss"}',1.03371207000009235343e-01,'');
INSERT INTO "trial" VALUES(115,13,7,'ok','','/home/team/logs/2026-03-13/db-tracker/ead7cc5cc6f0-13/toy_open.1.log','{"memory_source": "rss"}',8.37591259999044268624e-02,'');
INSERT INTO "trial" VALUES(116,13,8,'ok','','/home/team/logs/2026-03-13/db-tracker/ead7cc5cc6f0-13/toy_faster.1.log','{"memory_source": "rss"}',8.46123430001171072944e-02,'');
INSERT INTO "trial" VALUES(117,13,9,'ok','','/home/team/logs/2026-03-13/db-tracker/ead7cc5cc6f0-13/toy_retired.1.log','{"memory_source": "rss"}',8.44775220000428817002e-02,'');
CREATE INDEX ix_run_revision ON run (revision_id);
CREATE INDEX ix_trial_result ON trial (run_id, bench_case_id);
CREATE INDEX ix_incident_event_incident ON incident_event (incident_id);
COMMIT;
