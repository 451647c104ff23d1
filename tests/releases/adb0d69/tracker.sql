BEGIN TRANSACTION;
CREATE TABLE acceptance (
	id INTEGER NOT NULL, 
	night DATE NOT NULL, 
	testbed TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	members TEXT NOT NULL, 
	note TEXT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "acceptance" VALUES(1,'2026-03-06','box','regression','[["toy_accepted", "latency", "2026-03-05"]]','The larger cache is meant');
INSERT INTO "acceptance" VALUES(2,'2026-03-13','box','regression','[["toy_late", "latency", "2026-03-12"]]','Accepted just before the upgrade');
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0003');
CREATE TABLE bench_case (
	id INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	identity TEXT NOT NULL, 
	suite TEXT NOT NULL, 
	caption TEXT NOT NULL, 
	params TEXT NOT NULL, 
	PRIMARY KEY (id), 
	CONSTRAINT uq_bench_case UNIQUE (name, identity)
);
INSERT INTO "bench_case" VALUES(1,'toy_steady','e6fad5c548d604d9','toy','toy','{"k": "steady"}');
INSERT INTO "bench_case" VALUES(2,'toy_accepted','5e4f828e60cccf98','toy','toy','{"k": "accepted"}');
INSERT INTO "bench_case" VALUES(3,'toy_bisected','60728c9256e0f632','toy','toy','{"k": "bisected"}');
INSERT INTO "bench_case" VALUES(4,'toy_failing','80ea9c8d01bf8c02','toy','toy','{"k": "failing"}');
INSERT INTO "bench_case" VALUES(5,'toy_open','5bbd79139627ba5f','toy','toy','{"k": "open"}');
INSERT INTO "bench_case" VALUES(6,'toy_late','20c6959e7049da16','toy','toy','{"k": "late"}');
INSERT INTO "bench_case" VALUES(7,'noise','','','','{}');
CREATE TABLE finding (
	id INTEGER NOT NULL, 
	night DATE NOT NULL, 
	testbed TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	members TEXT NOT NULL, 
	content TEXT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "finding" VALUES(1,'2026-03-07','box','regression','[["toy_bisected", "latency", "2026-03-07"]]','{"outcome": "code", "is_final": true, "obstacle": "", "case": "toy_bisected", "metric": "latency", "good": "cdcb6274c59c5a78d4ec0490b614283e723d8e9e", "bad": "6ca88c37ee14b4b85db3b1032b73466e60396d77", "widened": false, "trials": [{"case": "toy_bisected", "sha": "6ca88c37ee14b4b85db3b1032b73466e60396d77", "stage": "confirm", "value": 15.0, "reason": ""}, {"case": "toy_bisected", "sha": "cdcb6274c59c5a78d4ec0490b614283e723d8e9e", "stage": "confirm", "value": 10.0, "reason": ""}, {"case": "toy_bisected", "sha": "cdcb6274c59c5a78d4ec0490b614283e723d8e9e", "stage": "confirm", "value": 10.0, "reason": ""}, {"case": "toy_bisected", "sha": "6ca88c37ee14b4b85db3b1032b73466e60396d77", "stage": "confirm", "value": 15.0, "reason": ""}, {"case": "toy_bisected", "sha": "6ca88c37ee14b4b85db3b1032b73466e60396d77", "stage": "confirm", "value": 15.0, "reason": ""}, {"case": "toy_bisected", "sha": "cdcb6274c59c5a78d4ec0490b614283e723d8e9e", "stage": "confirm", "value": 10.0, "reason": ""}, {"case": "toy_bisected", "sha": "973a7571f9fdd8dd76d53520ac528f4edb0b89e1", "stage": "search", "value": 10.0, "reason": ""}, {"case": "toy_bisected", "sha": "c34581951d779b072897108b39a4650e00cb5310", "stage": "search", "value": 15.0, "reason": ""}, {"case": "toy_bisected", "sha": "c34581951d779b072897108b39a4650e00cb5310", "stage": "check", "value": 15.0, "reason": ""}, {"case": "toy_bisected", "sha": "973a7571f9fdd8dd76d53520ac528f4edb0b89e1", "stage": "check", "value": 10.0, "reason": ""}, {"case": "toy_bisected", "sha": "973a7571f9fdd8dd76d53520ac528f4edb0b89e1", "stage": "check", "value": 10.0, "reason": ""}, {"case": "toy_bisected", "sha": "c34581951d779b072897108b39a4650e00cb5310", "stage": "check", "value": 15.0, "reason": ""}], "flaky": [], "alike": [], "apart": [], "machine_too": false, "verdict": "culprit", "culprits": [{"sha": "c34581951d779b072897108b39a4650e00cb5310", "parent": "973a7571f9fdd8dd76d53520ac528f4edb0b89e1", "subject": "Change 7.1", "before": 10.0, "after": 15.0}], "remaining": [], "operators": [], "traces": []}');
CREATE TABLE incident (
	id INTEGER NOT NULL, 
	"key" TEXT NOT NULL, 
	PRIMARY KEY (id), 
	CONSTRAINT uq_incident UNIQUE ("key")
);
INSERT INTO "incident" VALUES(1,'regression|box|2026-03-05|toy_accepted|latency');
INSERT INTO "incident" VALUES(2,'regression|box|2026-03-07|toy_bisected|latency');
INSERT INTO "incident" VALUES(3,'failure|box|2026-03-09|toy_failing|');
INSERT INTO "incident" VALUES(4,'regression|box|2026-03-10|toy_open|latency');
INSERT INTO "incident" VALUES(5,'regression|box|2026-03-12|toy_late|latency');
INSERT INTO "incident" VALUES(6,'regression|pool|2026-03-13|noise|latency');
CREATE TABLE incident_state (
	incident_id INTEGER NOT NULL, 
	night DATE NOT NULL, 
	content TEXT NOT NULL, 
	PRIMARY KEY (incident_id, night), 
	CONSTRAINT fk_incident_state_incident_id FOREIGN KEY(incident_id) REFERENCES incident (id)
);
INSERT INTO "incident_state" VALUES(1,'2026-03-05','{"key": "regression|box|2026-03-05|toy_accepted|latency", "kind": "regression", "state": "suspected", "testbed": "box", "fingerprint": "AMD EPYC", "opened_on": "2026-03-05", "members": [{"case": "toy_accepted", "identity": "5e4f828e60cccf98", "good": {"night": "2026-03-04", "sha": "6b6873dc9c83eb56b334630e2b6ac3411a64e9d0", "position": 13}, "bad": {"night": "2026-03-05", "sha": "b4cc6f0275e2b2503c5247187f106eab9cb8d3a6", "position": 16}, "metric": {"name": "latency", "unit": "ms", "better": "lower"}, "before": 10.0, "after": 13.0, "nights": 1, "confirmed": false, "flaky": false, "reason": "", "ended_on": null, "differences": []}], "good": {"night": "2026-03-04", "sha": "6b6873dc9c83eb56b334630e2b6ac3411a64e9d0", "position": 13}, "bad": {"night": "2026-03-05", "sha": "b4cc6f0275e2b2503c5247187f106eab9cb8d3a6", "position": 16}, "scope": {"terms": ["toy", "accepted"], "cases": 1, "spared": ["toy bisected", "toy failing", "toy late", "toy open", "toy steady"]}, "confirmed_on": null, "closed_on": null, "note": "", "id": 0, "finding": null}');
INSERT INTO "incident_state" VALUES(1,'2026-03-06','{"key": "regression|box|2026-03-05|toy_accepted|latency", "kind": "regression", "state": "accepted", "testbed": "box", "fingerprint": "AMD EPYC", "opened_on": "2026-03-05", "members": [{"case": "toy_accepted", "identity": "5e4f828e60cccf98", "good": {"night": "2026-03-04", "sha": "6b6873dc9c83eb56b334630e2b6ac3411a64e9d0", "position": 13}, "bad": {"night": "2026-03-05", "sha": "b4cc6f0275e2b2503c5247187f106eab9cb8d3a6", "position": 16}, "metric": {"name": "latency", "unit": "ms", "better": "lower"}, "before": 10.0, "after": 13.0, "nights": 2, "confirmed": true, "flaky": false, "reason": "", "ended_on": null, "differences": []}], "good": {"night": "2026-03-04", "sha": "6b6873dc9c83eb56b334630e2b6ac3411a64e9d0", "position": 13}, "bad": {"night": "2026-03-05", "sha": "b4cc6f0275e2b2503c5247187f106eab9cb8d3a6", "position": 16}, "scope": {"terms": ["toy", "accepted"], "cases": 1, "spared": ["toy bisected", "toy failing", "toy late", "toy open", "toy steady"]}, "confirmed_on": "2026-03-06", "closed_on": "2026-03-06", "note": "The larger cache is meant", "id": 1, "finding": null}');
INSERT INTO "incident_state" VALUES(2,'2026-03-07','{"key": "regression|box|2026-03-07|toy_bisected|latency", "kind": "regression", "state": "open", "testbed": "box", "fingerprint": "AMD EPYC", "opened_on": "2026-03-07", "members": [{"case": "toy_bisected", "identity": "60728c9256e0f632", "good": {"night": "2026-03-06", "sha": "cdcb6274c59c5a78d4ec0490b614283e723d8e9e", "position": 19}, "bad": {"night": "2026-03-07", "sha": "6ca88c37ee14b4b85db3b1032b73466e60396d77", "position": 22}, "metric": {"name": "latency", "unit": "ms", "better": "lower"}, "before": 10.0, "after": 15.0, "nights": 1, "confirmed": true, "flaky": false, "reason": "", "ended_on": null, "differences": []}], "good": {"night": "2026-03-06", "sha": "cdcb6274c59c5a78d4ec0490b614283e723d8e9e", "position": 19}, "bad": {"night": "2026-03-07", "sha": "6ca88c37ee14b4b85db3b1032b73466e60396d77", "position": 22}, "scope": {"terms": ["toy", "bisected"], "cases": 1, "spared": ["toy accepted", "toy failing", "toy late", "toy open", "toy steady"]}, "confirmed_on": "2026-03-07", "closed_on": null, "note": "", "id": 0, "finding": {"outcome": "code", "is_final": true, "obstacle": "", "case": "toy_bisected", "metric": "latency", "good": "cdcb6274c59c5a78d4ec0490b614283e723d8e9e", "bad": "6ca88c37ee14b4b85db3b1032b73466e60396d77", "widened": false, "trials": [{"case": "toy_bisected", "sha": "6ca88c37ee14b4b85db3b1032b73466e60396d77", "stage": "confirm", "value": 15.0, "reason": ""}, {"case": "toy_bisected", "sha": "cdcb6274c59c5a78d4ec0490b614283e723d8e9e", "stage": "confirm", "value": 10.0, "reason": ""}, {"case": "toy_bisected", "sha": "cdcb6274c59c5a78d4ec0490b614283e723d8e9e", "stage": "confirm", "value": 10.0, "reason": ""}, {"case": "toy_bisected", "sha": "6ca88c37ee14b4b85db3b1032b73466e60396d77", "stage": "confirm", "value": 15.0, "reason": ""}, {"case": "toy_bisected", "sha": "6ca88c37ee14b4b85db3b1032b73466e60396d77", "stage": "confirm", "value": 15.0, "reason": ""}, {"case": "toy_bisected", "sha": "cdcb6274c59c5a78d4ec0490b614283e723d8e9e", "stage": "confirm", "value": 10.0, "reason": ""}, {"case": "toy_bisected", "sha": "973a7571f9fdd8dd76d53520ac528f4edb0b89e1", "stage": "search", "value": 10.0, "reason": ""}, {"case": "toy_bisected", "sha": "c34581951d779b072897108b39a4650e00cb5310", "stage": "search", "value": 15.0, "reason": ""}, {"case": "toy_bisected", "sha": "c34581951d779b072897108b39a4650e00cb5310", "stage": "check", "value": 15.0, "reason": ""}, {"case": "toy_bisected", "sha": "973a7571f9fdd8dd76d53520ac528f4edb0b89e1", "stage": "check", "value": 10.0, "reason": ""}, {"case": "toy_bisected", "sha": "973a7571f9fdd8dd76d53520ac528f4edb0b89e1", "stage": "check", "value": 10.0, "reason": ""}, {"case": "toy_bisected", "sha": "c34581951d779b072897108b39a4650e00cb5310", "stage": "check", "value": 15.0, "reason": ""}], "flaky": [], "alike": [], "apart": [], "machine_too": false, "verdict": "culprit", "culprits": [{"sha": "c34581951d779b072897108b39a4650e00cb5310", "parent": "973a7571f9fdd8dd76d53520ac528f4edb0b89e1", "subject": "Change 7.1", "before": 10.0, "after": 15.0}], "remaining": [], "operators": [], "traces": []}}');
INSERT INTO "incident_state" VALUES(2,'2026-03-08','{"key": "regression|box|2026-03-07|toy_bisected|latency", "kind": "regression", "state": "open", "testbed": "box", "fingerprint": "AMD EPYC", "opened_on": "2026-03-07", "members": [{"case": "toy_bisected", "identity": "60728c9256e0f632", "good": {"night": "2026-03-06", "sha": "cdcb6274c59c5a78d4ec0490b614283e723d8e9e", "position": 19}, "bad": {"night": "2026-03-07", "sha": "6ca88c37ee14b4b85db3b1032b73466e60396d77", "position": 22}, "metric": {"name": "latency", "unit": "ms", "better": "lower"}, "before": 10.0, "after": 15.0, "nights": 2, "confirmed": true, "flaky": false, "reason": "", "ended_on": null, "differences": []}], "good": {"night": "2026-03-06", "sha": "cdcb6274c59c5a78d4ec0490b614283e723d8e9e", "position": 19}, "bad": {"night": "2026-03-07", "sha": "6ca88c37ee14b4b85db3b1032b73466e60396d77", "position": 22}, "scope": {"terms": ["toy", "bisected"], "cases": 1, "spared": ["toy accepted", "toy failing", "toy late", "toy open", "toy steady"]}, "confirmed_on": "2026-03-07", "closed_on": null, "note": "", "id": 2, "finding": {"outcome": "code", "is_final": true, "obstacle": "", "case": "toy_bisected", "metric": "latency", "good": "cdcb6274c59c5a78d4ec0490b614283e723d8e9e", "bad": "6ca88c37ee14b4b85db3b1032b73466e60396d77", "widened": false, "trials": [{"case": "toy_bisected", "sha": "6ca88c37ee14b4b85db3b1032b73466e60396d77", "stage": "confirm", "value": 15.0, "reason": ""}, {"case": "toy_bisected", "sha": "cdcb6274c59c5a78d4ec0490b614283e723d8e9e", "stage": "confirm", "value": 10.0, "reason": ""}, {"case": "toy_bisected", "sha": "cdcb6274c59c5a78d4ec0490b614283e723d8e9e", "stage": "confirm", "value": 10.0, "reason": ""}, {"case": "toy_bisected", "sha": "6ca88c37ee14b4b85db3b1032b73466e60396d77", "stage": "confirm", "value": 15.0, "reason": ""}, {"case": "toy_bisected", "sha": "6ca88c37ee14b4b85db3b1032b73466e60396d77", "stage": "confirm", "value": 15.0, "reason": ""}, {"case": "toy_bisected", "sha": "cdcb6274c59c5a78d4ec0490b614283e723d8e9e", "stage": "confirm", "value": 10.0, "reason": ""}, {"case": "toy_bisected", "sha": "973a7571f9fdd8dd76d53520ac528f4edb0b89e1", "stage": "search", "value": 10.0, "reason": ""}, {"case": "toy_bisected", "sha": "c34581951d779b072897108b39a4650e00cb5310", "stage": "search", "value": 15.0, "reason": ""}, {"case": "toy_bisected", "sha": "c34581951d779b072897108b39a4650e00cb5310", "stage": "check", "value": 15.0, "reason": ""}, {"case": "toy_bisected", "sha": "973a7571f9fdd8dd76d53520ac528f4edb0b89e1", "stage": "check", "value": 10.0, "reason": ""}, {"case": "toy_bisected", "sha": "973a7571f9fdd8dd76d53520ac528f4edb0b89e1", "stage": "check", "value": 10.0, "reason": ""}, {"case": "toy_bisected", "sha": "c34581951d779b072897108b39a4650e00cb5310", "stage": "check", "value": 15.0, "reason": ""}], "flaky": [], "alike": [], "apart": [], "machine_too": false, "verdict": "culprit", "culprits": [{"sha": "c34581951d779b072897108b39a4650e00cb5310", "parent": "973a7571f9fdd8dd76d53520ac528f4edb0b89e1", "subject": "Change 7.1", "before": 10.0, "after": 15.0}], "remaining": [], "operators": [], "traces": []}}');
INSERT INTO "incident_state" VALUES(2,'2026-03-09','{"key": "regression|box|2026-03-07|toy_bisected|latency", "kind": "regression", "state": "open", "testbed": "box", "fingerprint": "AMD EPYC", "opened_on": "2026-03-07", "members": [{"case": "toy_bisected", "identity": "60728c9256e0f632", "good": {"night": "2026-03-06", "sha": "cdcb6274c59c5a78d4ec0490b614283e723d8e9e", "position": 19}, "bad": {"night": "2026-03-07", "sha": "6ca88c37ee14b4b85db3b1032b73466e60396d77", "position": 22}, "metric": {"name": "latency", "unit": "ms", "better": "lower"}, "before": 10.0, "after": 15.0, "nights": 3, "confirmed": true, "flaky": false, "reason": "", "ended_on": null, "differences": []}], "good": {"night": "2026-03-06", "sha": "cdcb6274c59c5a78d4ec0490b614283e723d8e9e", "position": 19}, "bad": {"night": "2026-03-07", "sha": "6ca88c37ee14b4b85db3b1032b73466e60396d77", "position": 22}, "scope": {"terms": ["toy", "bisected"], "cases": 1, "spared": ["toy accepted", "toy failing", "toy late", "toy open", "toy steady"]}, "confirmed_on": "2026-03-07", "closed_on": null, "note": "", "id": 2, "finding": {"outcome": "code", "is_final": true, "obstacle": "", "case": "toy_bisected", "metric": "latency", "good": "cdcb6274c59c5a78d4ec0490b614283e723d8e9e", "bad": "6ca88c37ee14b4b85db3b1032b73466e60396d77", "widened": false, "trials": [{"case": "toy_bisected", "sha": "6ca88c37ee14b4b85db3b1032b73466e60396d77", "stage": "confirm", "value": 15.0, "reason": ""}, {"case": "toy_bisected", "sha": "cdcb6274c59c5a78d4ec0490b614283e723d8e9e", "stage": "confirm", "value": 10.0, "reason": ""}, {"case": "toy_bisected", "sha": "cdcb6274c59c5a78d4ec0490b614283e723d8e9e", "stage": "confirm", "value": 10.0, "reason": ""}, {"case": "toy_bisected", "sha": "6ca88c37ee14b4b85db3b1032b73466e60396d77", "stage": "confirm", "value": 15.0, "reason": ""}, {"case": "toy_bisected", "sha": "6ca88c37ee14b4b85db3b1032b73466e60396d77", "stage": "confirm", "value": 15.0, "reason": ""}, {"case": "toy_bisected", "sha": "cdcb6274c59c5a78d4ec0490b614283e723d8e9e", "stage": "confirm", "value": 10.0, "reason": ""}, {"case": "toy_bisected", "sha": "973a7571f9fdd8dd76d53520ac528f4edb0b89e1", "stage": "search", "value": 10.0, "reason": ""}, {"case": "toy_bisected", "sha": "c34581951d779b072897108b39a4650e00cb5310", "stage": "search", "value": 15.0, "reason": ""}, {"case": "toy_bisected", "sha": "c34581951d779b072897108b39a4650e00cb5310", "stage": "check", "value": 15.0, "reason": ""}, {"case": "toy_bisected", "sha": "973a7571f9fdd8dd76d53520ac528f4edb0b89e1", "stage": "check", "value": 10.0, "reason": ""}, {"case": "toy_bisected", "sha": "973a7571f9fdd8dd76d53520ac528f4edb0b89e1", "stage": "check", "value": 10.0, "reason": ""}, {"case": "toy_bisected", "sha": "c34581951d779b072897108b39a4650e00cb5310", "stage": "check", "value": 15.0, "reason": ""}], "flaky": [], "alike": [], "apart": [], "machine_too": false, "verdict": "culprit", "culprits": [{"sha": "c34581951d779b072897108b39a4650e00cb5310", "parent": "973a7571f9fdd8dd76d53520ac528f4edb0b89e1", "subject": "Change 7.1", "before": 10.0, "after": 15.0}], "remaining": [], "operators": [], "traces": []}}');
INSERT INTO "incident_state" VALUES(3,'2026-03-09','{"key": "failure|box|2026-03-09|toy_failing|", "kind": "failure", "state": "open", "testbed": "box", "fingerprint": "AMD EPYC", "opened_on": "2026-03-09", "members": [{"case": "toy_failing", "identity": "80ea9c8d01bf8c02", "good": {"night": "2026-03-08", "sha": "735ab55ae0d06eb6b0b802b0d75229c04ed56e6d", "position": 25}, "bad": {"night": "2026-03-09", "sha": "84118c9fecb6ab1ec939b694029fc6954614922f", "position": 28}, "metric": null, "before": null, "after": null, "nights": 1, "confirmed": false, "flaky": false, "reason": "exit code 1: AssertionError: it broke", "ended_on": null, "differences": []}], "good": {"night": "2026-03-08", "sha": "735ab55ae0d06eb6b0b802b0d75229c04ed56e6d", "position": 25}, "bad": {"night": "2026-03-09", "sha": "84118c9fecb6ab1ec939b694029fc6954614922f", "position": 28}, "scope": {"terms": ["toy", "failing"], "cases": 1, "spared": ["toy accepted", "toy bisected", "toy late", "toy open", "toy steady"]}, "confirmed_on": "2026-03-09", "closed_on": null, "note": "", "id": 0, "finding": null}');
INSERT INTO "incident_state" VALUES(2,'2026-03-10','{"key": "regression|box|2026-03-07|toy_bisected|latency", "kind": "regression", "state": "open", "testbed": "box", "fingerprint": "AMD EPYC", "opened_on": "2026-03-07", "members": [{"case": "toy_bisected", "identity": "60728c9256e0f632", "good": {"night": "2026-03-06", "sha": "cdcb6274c59c5a78d4ec0490b614283e723d8e9e", "position": 19}, "bad": {"night": "2026-03-07", "sha": "6ca88c37ee14b4b85db3b1032b73466e60396d77", "position": 22}, "metric": {"name": "latency", "unit": "ms", "better": "lower"}, "before": 10.0, "after": 15.0, "nights": 4, "confirmed": true, "flaky": false, "reason": "", "ended_on": null, "differences": []}], "good": {"night": "2026-03-06", "sha": "cdcb6274c59c5a78d4ec0490b614283e723d8e9e", "position": 19}, "bad": {"night": "2026-03-07", "sha": "6ca88c37ee14b4b85db3b1032b73466e60396d77", "position": 22}, "scope": {"terms": ["toy", "bisected"], "cases": 1, "spared": ["toy accepted", "toy failing", "toy late", "toy open", "toy steady"]}, "confirmed_on": "2026-03-07", "closed_on": null, "note": "", "id": 2, "finding": {"outcome": "code", "is_final": true, "obstacle": "", "case": "toy_bisected", "metric": "latency", "good": "cdcb6274c59c5a78d4ec0490b614283e723d8e9e", "bad": "6ca88c37ee14b4b85db3b1032b73466e60396d77", "widened": false, "trials": [{"case": "toy_bisected", "sha": "6ca88c37ee14b4b85db3b1032b73466e60396d77", "stage": "confirm", "value": 15.0, "reason": ""}, {"case": "toy_bisected", "sha": "cdcb6274c59c5a78d4ec0490b614283e723d8e9e", "stage": "confirm", "value": 10.0, "reason": ""}, {"case": "toy_bisected", "sha": "cdcb6274c59c5a78d4ec0490b614283e723d8e9e", "stage": "confirm", "value": 10.0, "reason": ""}, {"case": "toy_bisected", "sha": "6ca88c37ee14b4b85db3b1032b73466e60396d77", "stage": "confirm", "value": 15.0, "reason": ""}, {"case": "toy_bisected", "sha": "6ca88c37ee14b4b85db3b1032b73466e60396d77", "stage": "confirm", "value": 15.0, "reason": ""}, {"case": "toy_bisected", "sha": "cdcb6274c59c5a78d4ec0490b614283e723d8e9e", "stage": "confirm", "value": 10.0, "reason": ""}, {"case": "toy_bisected", "sha": "973a7571f9fdd8dd76d53520ac528f4edb0b89e1", "stage": "search", "value": 10.0, "reason": ""}, {"case": "toy_bisected", "sha": "c34581951d779b072897108b39a4650e00cb5310", "stage": "search", "value": 15.0, "reason": ""}, {"case": "toy_bisected", "sha": "c34581951d779b072897108b39a4650e00cb5310", "stage": "check", "value": 15.0, "reason": ""}, {"case": "toy_bisected", "sha": "973a7571f9fdd8dd76d53520ac528f4edb0b89e1", "stage": "check", "value": 10.0, "reason": ""}, {"case": "toy_bisected", "sha": "973a7571f9fdd8dd76d53520ac528f4edb0b89e1", "stage": "check", "value": 10.0, "reason": ""}, {"case": "toy_bisected", "sha": "c34581951d779b072897108b39a4650e00cb5310", "stage": "check", "value": 15.0, "reason": ""}], "flaky": [], "alike": [], "apart": [], "machine_too": false, "verdict": "culprit", "culprits": [{"sha": "c34581951d779b072897108b39a4650e00cb5310", "parent": "973a7571f9fdd8dd76d53520ac528f4edb0b89e1", "subject": "Change 7.1", "before": 10.0, "after": 15.0}], "remaining": [], "operators": [], "traces": []}}');
INSERT INTO "incident_state" VALUES(3,'2026-03-10','{"key": "failure|box|2026-03-09|toy_failing|", "kind": "failure", "state": "open", "testbed": "box", "fingerprint": "AMD EPYC", "opened_on": "2026-03-09", "members": [{"case": "toy_failing", "identity": "80ea9c8d01bf8c02", "good": {"night": "2026-03-08", "sha": "735ab55ae0d06eb6b0b802b0d75229c04ed56e6d", "position": 25}, "bad": {"night": "2026-03-09", "sha": "84118c9fecb6ab1ec939b694029fc6954614922f", "position": 28}, "metric": null, "before": null, "after": null, "nights": 2, "confirmed": true, "flaky": false, "reason": "exit code 1: AssertionError: it broke", "ended_on": null, "differences": []}], "good": {"night": "2026-03-08", "sha": "735ab55ae0d06eb6b0b802b0d75229c04ed56e6d", "position": 25}, "bad": {"night": "2026-03-09", "sha": "84118c9fecb6ab1ec939b694029fc6954614922f", "position": 28}, "scope": {"terms": ["toy", "failing"], "cases": 1, "spared": ["toy accepted", "toy bisected", "toy late", "toy open", "toy steady"]}, "confirmed_on": "2026-03-09", "closed_on": null, "note": "", "id": 3, "finding": null}');
INSERT INTO "incident_state" VALUES(4,'2026-03-10','{"key": "regression|box|2026-03-10|toy_open|latency", "kind": "regression", "state": "suspected", "testbed": "box", "fingerprint": "AMD EPYC", "opened_on": "2026-03-10", "members": [{"case": "toy_open", "identity": "5bbd79139627ba5f", "good": {"night": "2026-03-09", "sha": "84118c9fecb6ab1ec939b694029fc6954614922f", "position": 28}, "bad": {"night": "2026-03-10", "sha": "d9fc2cbda4b7fcf26a1c36d204913c87aee3a880", "position": 31}, "metric": {"name": "latency", "unit": "ms", "better": "lower"}, "before": 10.0, "after": 12.0, "nights": 1, "confirmed": false, "flaky": false, "reason": "", "ended_on": null, "differences": []}], "good": {"night": "2026-03-09", "sha": "84118c9fecb6ab1ec939b694029fc6954614922f", "position": 28}, "bad": {"night": "2026-03-10", "sha": "d9fc2cbda4b7fcf26a1c36d204913c87aee3a880", "position": 31}, "scope": {"terms": ["toy", "open"], "cases": 1, "spared": ["toy accepted", "toy bisected", "toy late", "toy steady"]}, "confirmed_on": null, "closed_on": null, "note": "", "id": 0, "finding": null}');
INSERT INTO "incident_state" VALUES(2,'2026-03-11','{"key": "regression|box|2026-03-07|toy_bisected|latency", "kind": "regression", "state": "open", "testbed": "box", "fingerprint": "AMD EPYC", "opened_on": "2026-03-07", "members": [{"case": "toy_bisected", "identity": "60728c9256e0f632", "good": {"night": "2026-03-06", "sha": "cdcb6274c59c5a78d4ec0490b614283e723d8e9e", "position": 19}, "bad": {"night": "2026-03-07", "sha": "6ca88c37ee14b4b85db3b1032b73466e60396d77", "position": 22}, "metric": {"name": "latency", "unit": "ms", "better": "lower"}, "before": 10.0, "after": 15.0, "nights": 5, "confirmed": true, "flaky": false, "reason": "", "ended_on": null, "differences": []}], "good": {"night": "2026-03-06", "sha": "cdcb6274c59c5a78d4ec0490b614283e723d8e9e", "position": 19}, "bad": {"night": "2026-03-07", "sha": "6ca88c37ee14b4b85db3b1032b73466e60396d77", "position": 22}, "scope": {"terms": ["toy", "bisected"], "cases": 1, "spared": ["toy accepted", "toy failing", "toy late", "toy open", "toy steady"]}, "confirmed_on": "2026-03-07", "closed_on": null, "note": "", "id": 2, "finding": {"outcome": "code", "is_final": true, "obstacle": "", "case": "toy_bisected", "metric": "latency", "good": "cdcb6274c59c5a78d4ec0490b614283e723d8e9e", "bad": "6ca88c37ee14b4b85db3b1032b73466e60396d77", "widened": false, "trials": [{"case": "toy_bisected", "sha": "6ca88c37ee14b4b85db3b1032b73466e60396d77", "stage": "confirm", "value": 15.0, "reason": ""}, {"case": "toy_bisected", "sha": "cdcb6274c59c5a78d4ec0490b614283e723d8e9e", "stage": "confirm", "value": 10.0, "reason": ""}, {"case": "toy_bisected", "sha": "cdcb6274c59c5a78d4ec0490b614283e723d8e9e", "stage": "confirm", "value": 10.0, "reason": ""}, {"case": "toy_bisected", "sha": "6ca88c37ee14b4b85db3b1032b73466e60396d77", "stage": "confirm", "value": 15.0, "reason": ""}, {"case": "toy_bisected", "sha": "6ca88c37ee14b4b85db3b1032b73466e60396d77", "stage": "confirm", "value": 15.0, "reason": ""}, {"case": "toy_bisected", "sha": "cdcb6274c59c5a78d4ec0490b614283e723d8e9e", "stage": "confirm", "value": 10.0, "reason": ""}, {"case": "toy_bisected", "sha": "973a7571f9fdd8dd76d53520ac528f4edb0b89e1", "stage": "search", "value": 10.0, "reason": ""}, {"case": "toy_bisected", "sha": "c34581951d779b072897108b39a4650e00cb5310", "stage": "search", "value": 15.0, "reason": ""}, {"case": "toy_bisected", "sha": "c34581951d779b072897108b39a4650e00cb5310", "stage": "check", "value": 15.0, "reason": ""}, {"case": "toy_bisected", "sha": "973a7571f9fdd8dd76d53520ac528f4edb0b89e1", "stage": "check", "value": 10.0, "reason": ""}, {"case": "toy_bisected", "sha": "973a7571f9fdd8dd76d53520ac528f4edb0b89e1", "stage": "check", "value": 10.0, "reason": ""}, {"case": "toy_bisected", "sha": "c34581951d779b072897108b39a4650e00cb5310", "stage": "check", "value": 15.0, "reason": ""}], "flaky": [], "alike": [], "apart": [], "machine_too": false, "verdict": "culprit", "culprits": [{"sha": "c34581951d779b072897108b39a4650e00cb5310", "parent": "973a7571f9fdd8dd76d53520ac528f4edb0b89e1", "subject": "Change 7.1", "before": 10.0, "after": 15.0}], "remaining": [], "operators": [], "traces": []}}');
INSERT INTO "incident_state" VALUES(3,'2026-03-11','{"key": "failure|box|2026-03-09|toy_failing|", "kind": "failure", "state": "open", "testbed": "box", "fingerprint": "AMD EPYC", "opened_on": "2026-03-09", "members": [{"case": "toy_failing", "identity": "80ea9c8d01bf8c02", "good": {"night": "2026-03-08", "sha": "735ab55ae0d06eb6b0b802b0d75229c04ed56e6d", "position": 25}, "bad": {"night": "2026-03-09", "sha": "84118c9fecb6ab1ec939b694029fc6954614922f", "position": 28}, "metric": null, "before": null, "after": null, "nights": 3, "confirmed": true, "flaky": false, "reason": "exit code 1: AssertionError: it broke", "ended_on": null, "differences": []}], "good": {"night": "2026-03-08", "sha": "735ab55ae0d06eb6b0b802b0d75229c04ed56e6d", "position": 25}, "bad": {"night": "2026-03-09", "sha": "84118c9fecb6ab1ec939b694029fc6954614922f", "position": 28}, "scope": {"terms": ["toy", "failing"], "cases": 1, "spared": ["toy accepted", "toy bisected", "toy late", "toy open", "toy steady"]}, "confirmed_on": "2026-03-09", "closed_on": null, "note": "", "id": 3, "finding": null}');
INSERT INTO "incident_state" VALUES(4,'2026-03-11','{"key": "regression|box|2026-03-10|toy_open|latency", "kind": "regression", "state": "open", "testbed": "box", "fingerprint": "AMD EPYC", "opened_on": "2026-03-10", "members": [{"case": "toy_open", "identity": "5bbd79139627ba5f", "good": {"night": "2026-03-09", "sha": "84118c9fecb6ab1ec939b694029fc6954614922f", "position": 28}, "bad": {"night": "2026-03-10", "sha": "d9fc2cbda4b7fcf26a1c36d204913c87aee3a880", "position": 31}, "metric": {"name": "latency", "unit": "ms", "better": "lower"}, "before": 10.0, "after": 12.0, "nights": 2, "confirmed": true, "flaky": false, "reason": "", "ended_on": null, "differences": []}], "good": {"night": "2026-03-09", "sha": "84118c9fecb6ab1ec939b694029fc6954614922f", "position": 28}, "bad": {"night": "2026-03-10", "sha": "d9fc2cbda4b7fcf26a1c36d204913c87aee3a880", "position": 31}, "scope": {"terms": ["toy", "open"], "cases": 1, "spared": ["toy accepted", "toy bisected", "toy late", "toy steady"]}, "confirmed_on": "2026-03-11", "closed_on": null, "note": "", "id": 4, "finding": null}');
INSERT INTO "incident_state" VALUES(2,'2026-03-12','{"key": "regression|box|2026-03-07|toy_bisected|latency", "kind": "regression", "state": "open", "testbed": "box", "fingerprint": "AMD EPYC", "opened_on": "2026-03-07", "members": [{"case": "toy_bisected", "identity": "60728c9256e0f632", "good": {"night": "2026-03-06", "sha": "cdcb6274c59c5a78d4ec0490b614283e723d8e9e", "position": 19}, "bad": {"night": "2026-03-07", "sha": "6ca88c37ee14b4b85db3b1032b73466e60396d77", "position": 22}, "metric": {"name": "latency", "unit": "ms", "better": "lower"}, "before": 10.0, "after": 15.0, "nights": 6, "confirmed": true, "flaky": false, "reason": "", "ended_on": null, "differences": []}], "good": {"night": "2026-03-06", "sha": "cdcb6274c59c5a78d4ec0490b614283e723d8e9e", "position": 19}, "bad": {"night": "2026-03-07", "sha": "6ca88c37ee14b4b85db3b1032b73466e60396d77", "position": 22}, "scope": {"terms": ["toy", "bisected"], "cases": 1, "spared": ["toy accepted", "toy failing", "toy late", "toy open", "toy steady"]}, "confirmed_on": "2026-03-07", "closed_on": null, "note": "", "id": 2, "finding": {"outcome": "code", "is_final": true, "obstacle": "", "case": "toy_bisected", "metric": "latency", "good": "cdcb6274c59c5a78d4ec0490b614283e723d8e9e", "bad": "6ca88c37ee14b4b85db3b1032b73466e60396d77", "widened": false, "trials": [{"case": "toy_bisected", "sha": "6ca88c37ee14b4b85db3b1032b73466e60396d77", "stage": "confirm", "value": 15.0, "reason": ""}, {"case": "toy_bisected", "sha": "cdcb6274c59c5a78d4ec0490b614283e723d8e9e", "stage": "confirm", "value": 10.0, "reason": ""}, {"case": "toy_bisected", "sha": "cdcb6274c59c5a78d4ec0490b614283e723d8e9e", "stage": "confirm", "value": 10.0, "reason": ""}, {"case": "toy_bisected", "sha": "6ca88c37ee14b4b85db3b1032b73466e60396d77", "stage": "confirm", "value": 15.0, "reason": ""}, {"case": "toy_bisected", "sha": "6ca88c37ee14b4b85db3b1032b73466e60396d77", "stage": "confirm", "value": 15.0, "reason": ""}, {"case": "toy_bisected", "sha": "cdcb6274c59c5a78d4ec0490b614283e723d8e9e", "stage": "confirm", "value": 10.0, "reason": ""}, {"case": "toy_bisected", "sha": "973a7571f9fdd8dd76d53520ac528f4edb0b89e1", "stage": "search", "value": 10.0, "reason": ""}, {"case": "toy_bisected", "sha": "c34581951d779b072897108b39a4650e00cb5310", "stage": "search", "value": 15.0, "reason": ""}, {"case": "toy_bisected", "sha": "c34581951d779b072897108b39a4650e00cb5310", "stage": "check", "value": 15.0, "reason": ""}, {"case": "toy_bisected", "sha": "973a7571f9fdd8dd76d53520ac528f4edb0b89e1", "stage": "check", "value": 10.0, "reason": ""}, {"case": "toy_bisected", "sha": "973a7571f9fdd8dd76d53520ac528f4edb0b89e1", "stage": "check", "value": 10.0, "reason": ""}, {"case": "toy_bisected", "sha": "c34581951d779b072897108b39a4650e00cb5310", "stage": "check", "value": 15.0, "reason": ""}], "flaky": [], "alike": [], "apart": [], "machine_too": false, "verdict": "culprit", "culprits": [{"sha": "c34581951d779b072897108b39a4650e00cb5310", "parent": "973a7571f9fdd8dd76d53520ac528f4edb0b89e1", "subject": "Change 7.1", "before": 10.0, "after": 15.0}], "remaining": [], "operators": [], "traces": []}}');
INSERT INTO "incident_state" VALUES(3,'2026-03-12','{"key": "failure|box|2026-03-09|toy_failing|", "kind": "failure", "state": "open", "testbed": "box", "fingerprint": "AMD EPYC", "opened_on": "2026-03-09", "members": [{"case": "toy_failing", "identity": "80ea9c8d01bf8c02", "good": {"night": "2026-03-08", "sha": "735ab55ae0d06eb6b0b802b0d75229c04ed56e6d", "position": 25}, "bad": {"night": "2026-03-09", "sha": "84118c9fecb6ab1ec939b694029fc6954614922f", "position": 28}, "metric": null, "before": null, "after": null, "nights": 4, "confirmed": true, "flaky": false, "reason": "exit code 1: AssertionError: it broke", "ended_on": null, "differences": []}], "good": {"night": "2026-03-08", "sha": "735ab55ae0d06eb6b0b802b0d75229c04ed56e6d", "position": 25}, "bad": {"night": "2026-03-09", "sha": "84118c9fecb6ab1ec939b694029fc6954614922f", "position": 28}, "scope": {"terms": ["toy", "failing"], "cases": 1, "spared": ["toy accepted", "toy bisected", "toy late", "toy open", "toy steady"]}, "confirmed_on": "2026-03-09", "closed_on": null, "note": "", "id": 3, "finding": null}');
INSERT INTO "incident_state" VALUES(4,'2026-03-12','{"key": "regression|box|2026-03-10|toy_open|latency", "kind": "regression", "state": "open", "testbed": "box", "fingerprint": "AMD EPYC", "opened_on": "2026-03-10", "members": [{"case": "toy_open", "identity": "5bbd79139627ba5f", "good": {"night": "2026-03-09", "sha": "84118c9fecb6ab1ec939b694029fc6954614922f", "position": 28}, "bad": {"night": "2026-03-10", "sha": "d9fc2cbda4b7fcf26a1c36d204913c87aee3a880", "position": 31}, "metric": {"name": "latency", "unit": "ms", "better": "lower"}, "before": 10.0, "after": 12.0, "nights": 3, "confirmed": true, "flaky": false, "reason": "", "ended_on": null, "differences": []}], "good": {"night": "2026-03-09", "sha": "84118c9fecb6ab1ec939b694029fc6954614922f", "position": 28}, "bad": {"night": "2026-03-10", "sha": "d9fc2cbda4b7fcf26a1c36d204913c87aee3a880", "position": 31}, "scope": {"terms": ["toy", "open"], "cases": 1, "spared": ["toy accepted", "toy bisected", "toy late", "toy steady"]}, "confirmed_on": "2026-03-11", "closed_on": null, "note": "", "id": 4, "finding": null}');
INSERT INTO "incident_state" VALUES(5,'2026-03-12','{"key": "regression|box|2026-03-12|toy_late|latency", "kind": "regression", "state": "suspected", "testbed": "box", "fingerprint": "AMD EPYC", "opened_on": "2026-03-12", "members": [{"case": "toy_late", "identity": "20c6959e7049da16", "good": {"night": "2026-03-11", "sha": "c2ebe792784d80057ef686d26e0894d3aae3eb7d", "position": 34}, "bad": {"night": "2026-03-12", "sha": "4c117981a13c1e7d0db5ca93d4497b293c0cfe04", "position": 37}, "metric": {"name": "latency", "unit": "ms", "better": "lower"}, "before": 10.0, "after": 14.0, "nights": 1, "confirmed": false, "flaky": false, "reason": "", "ended_on": null, "differences": []}], "good": {"night": "2026-03-11", "sha": "c2ebe792784d80057ef686d26e0894d3aae3eb7d", "position": 34}, "bad": {"night": "2026-03-12", "sha": "4c117981a13c1e7d0db5ca93d4497b293c0cfe04", "position": 37}, "scope": {"terms": ["toy", "late"], "cases": 1, "spared": ["toy accepted", "toy bisected", "toy open", "toy steady"]}, "confirmed_on": null, "closed_on": null, "note": "", "id": 0, "finding": null}');
INSERT INTO "incident_state" VALUES(2,'2026-03-13','{"key": "regression|box|2026-03-07|toy_bisected|latency", "kind": "regression", "state": "open", "testbed": "box", "fingerprint": "AMD EPYC", "opened_on": "2026-03-07", "members": [{"case": "toy_bisected", "identity": "60728c9256e0f632", "good": {"night": "2026-03-06", "sha": "cdcb6274c59c5a78d4ec0490b614283e723d8e9e", "position": 19}, "bad": {"night": "2026-03-07", "sha": "6ca88c37ee14b4b85db3b1032b73466e60396d77", "position": 22}, "metric": {"name": "latency", "unit": "ms", "better": "lower"}, "before": 10.0, "after": 15.0, "nights": 7, "confirmed": true, "flaky": false, "reason": "", "ended_on": null, "differences": []}], "good": {"night": "2026-03-06", "sha": "cdcb6274c59c5a78d4ec0490b614283e723d8e9e", "position": 19}, "bad": {"night": "2026-03-07", "sha": "6ca88c37ee14b4b85db3b1032b73466e60396d77", "position": 22}, "scope": {"terms": ["toy", "bisected"], "cases": 1, "spared": ["toy accepted", "toy failing", "toy late", "toy open", "toy steady"]}, "confirmed_on": "2026-03-07", "closed_on": null, "note": "", "id": 2, "finding": {"outcome": "code", "is_final": true, "obstacle": "", "case": "toy_bisected", "metric": "latency", "good": "cdcb6274c59c5a78d4ec0490b614283e723d8e9e", "bad": "6ca88c37ee14b4b85db3b1032b73466e60396d77", "widened": false, "trials": [{"case": "toy_bisected", "sha": "6ca88c37ee14b4b85db3b1032b73466e60396d77", "stage": "confirm", "value": 15.0, "reason": ""}, {"case": "toy_bisected", "sha": "cdcb6274c59c5a78d4ec0490b614283e723d8e9e", "stage": "confirm", "value": 10.0, "reason": ""}, {"case": "toy_bisected", "sha": "cdcb6274c59c5a78d4ec0490b614283e723d8e9e", "stage": "confirm", "value": 10.0, "reason": ""}, {"case": "toy_bisected", "sha": "6ca88c37ee14b4b85db3b1032b73466e60396d77", "stage": "confirm", "value": 15.0, "reason": ""}, {"case": "toy_bisected", "sha": "6ca88c37ee14b4b85db3b1032b73466e60396d77", "stage": "confirm", "value": 15.0, "reason": ""}, {"case": "toy_bisected", "sha": "cdcb6274c59c5a78d4ec0490b614283e723d8e9e", "stage": "confirm", "value": 10.0, "reason": ""}, {"case": "toy_bisected", "sha": "973a7571f9fdd8dd76d53520ac528f4edb0b89e1", "stage": "search", "value": 10.0, "reason": ""}, {"case": "toy_bisected", "sha": "c34581951d779b072897108b39a4650e00cb5310", "stage": "search", "value": 15.0, "reason": ""}, {"case": "toy_bisected", "sha": "c34581951d779b072897108b39a4650e00cb5310", "stage": "check", "value": 15.0, "reason": ""}, {"case": "toy_bisected", "sha": "973a7571f9fdd8dd76d53520ac528f4edb0b89e1", "stage": "check", "value": 10.0, "reason": ""}, {"case": "toy_bisected", "sha": "973a7571f9fdd8dd76d53520ac528f4edb0b89e1", "stage": "check", "value": 10.0, "reason": ""}, {"case": "toy_bisected", "sha": "c34581951d779b072897108b39a4650e00cb5310", "stage": "check", "value": 15.0, "reason": ""}], "flaky": [], "alike": [], "apart": [], "machine_too": false, "verdict": "culprit", "culprits": [{"sha": "c34581951d779b072897108b39a4650e00cb5310", "parent": "973a7571f9fdd8dd76d53520ac528f4edb0b89e1", "subject": "Change 7.1", "before": 10.0, "after": 15.0}], "remaining": [], "operators": [], "traces": []}}');
INSERT INTO "incident_state" VALUES(3,'2026-03-13','{"key": "failure|box|2026-03-09|toy_failing|", "kind": "failure", "state": "open", "testbed": "box", "fingerprint": "AMD EPYC", "opened_on": "2026-03-09", "members": [{"case": "toy_failing", "identity": "80ea9c8d01bf8c02", "good": {"night": "2026-03-08", "sha": "735ab55ae0d06eb6b0b802b0d75229c04ed56e6d", "position": 25}, "bad": {"night": "2026-03-09", "sha": "84118c9fecb6ab1ec939b694029fc6954614922f", "position": 28}, "metric": null, "before": null, "after": null, "nights": 5, "confirmed": true, "flaky": false, "reason": "exit code 1: AssertionError: it broke", "ended_on": null, "differences": []}], "good": {"night": "2026-03-08", "sha": "735ab55ae0d06eb6b0b802b0d75229c04ed56e6d", "position": 25}, "bad": {"night": "2026-03-09", "sha": "84118c9fecb6ab1ec939b694029fc6954614922f", "position": 28}, "scope": {"terms": ["toy", "failing"], "cases": 1, "spared": ["toy accepted", "toy bisected", "toy late", "toy open", "toy steady"]}, "confirmed_on": "2026-03-09", "closed_on": null, "note": "", "id": 3, "finding": null}');
INSERT INTO "incident_state" VALUES(4,'2026-03-13','{"key": "regression|box|2026-03-10|toy_open|latency", "kind": "regression", "state": "open", "testbed": "box", "fingerprint": "AMD EPYC", "opened_on": "2026-03-10", "members": [{"case": "toy_open", "identity": "5bbd79139627ba5f", "good": {"night": "2026-03-09", "sha": "84118c9fecb6ab1ec939b694029fc6954614922f", "position": 28}, "bad": {"night": "2026-03-10", "sha": "d9fc2cbda4b7fcf26a1c36d204913c87aee3a880", "position": 31}, "metric": {"name": "latency", "unit": "ms", "better": "lower"}, "before": 10.0, "after": 12.0, "nights": 4, "confirmed": true, "flaky": false, "reason": "", "ended_on": null, "differences": []}], "good": {"night": "2026-03-09", "sha": "84118c9fecb6ab1ec939b694029fc6954614922f", "position": 28}, "bad": {"night": "2026-03-10", "sha": "d9fc2cbda4b7fcf26a1c36d204913c87aee3a880", "position": 31}, "scope": {"terms": ["toy", "open"], "cases": 1, "spared": ["toy accepted", "toy bisected", "toy late", "toy steady"]}, "confirmed_on": "2026-03-11", "closed_on": null, "note": "", "id": 4, "finding": null}');
INSERT INTO "incident_state" VALUES(5,'2026-03-13','{"key": "regression|box|2026-03-12|toy_late|latency", "kind": "regression", "state": "open", "testbed": "box", "fingerprint": "AMD EPYC", "opened_on": "2026-03-12", "members": [{"case": "toy_late", "identity": "20c6959e7049da16", "good": {"night": "2026-03-11", "sha": "c2ebe792784d80057ef686d26e0894d3aae3eb7d", "position": 34}, "bad": {"night": "2026-03-12", "sha": "4c117981a13c1e7d0db5ca93d4497b293c0cfe04", "position": 37}, "metric": {"name": "latency", "unit": "ms", "better": "lower"}, "before": 10.0, "after": 14.0, "nights": 2, "confirmed": true, "flaky": false, "reason": "", "ended_on": null, "differences": []}], "good": {"night": "2026-03-11", "sha": "c2ebe792784d80057ef686d26e0894d3aae3eb7d", "position": 34}, "bad": {"night": "2026-03-12", "sha": "4c117981a13c1e7d0db5ca93d4497b293c0cfe04", "position": 37}, "scope": {"terms": ["toy", "late"], "cases": 1, "spared": ["toy accepted", "toy bisected", "toy open", "toy steady"]}, "confirmed_on": "2026-03-13", "closed_on": null, "note": "", "id": 0, "finding": null}');
INSERT INTO "incident_state" VALUES(6,'2026-03-13','{"key": "regression|pool|2026-03-13|noise|latency", "kind": "regression", "state": "open", "testbed": "pool", "fingerprint": "", "opened_on": "2026-03-13", "members": [{"case": "noise", "identity": "", "good": {"night": "2026-03-12", "sha": "1200018", "position": null}, "bad": {"night": "2026-03-13", "sha": "1300015", "position": null}, "metric": {"name": "latency", "unit": "ms", "better": "lower"}, "before": 99.965, "after": 103.681, "nights": 1, "confirmed": true, "flaky": false, "reason": "", "ended_on": null, "differences": []}], "good": {"night": "2026-03-12", "sha": "1200018", "position": null}, "bad": {"night": "2026-03-13", "sha": "1300015", "position": null}, "scope": {"terms": ["noise"], "cases": 1, "spared": []}, "confirmed_on": "2026-03-13", "closed_on": null, "note": "", "id": 0, "finding": null}');
CREATE TABLE memo (
	"key" TEXT NOT NULL, 
	value TEXT NOT NULL, 
	PRIMARY KEY ("key")
);
INSERT INTO "memo" VALUES('announced http://hub.invalid/team/models 2026-03-01','[]');
INSERT INTO "memo" VALUES('announced http://hub.invalid/team/models 2026-03-02','[]');
INSERT INTO "memo" VALUES('announced http://hub.invalid/team/models 2026-03-03','[]');
INSERT INTO "memo" VALUES('announced http://hub.invalid/team/models 2026-03-04','[]');
INSERT INTO "memo" VALUES('announced http://hub.invalid/team/models 2026-03-05','[]');
INSERT INTO "memo" VALUES('announced http://hub.invalid/team/models 2026-03-06','[1]');
INSERT INTO "memo" VALUES('announced http://hub.invalid/team/models 2026-03-07','[]');
INSERT INTO "memo" VALUES('announced http://hub.invalid/team/models 2026-03-08','[]');
INSERT INTO "memo" VALUES('announced http://hub.invalid/team/models 2026-03-09','[3]');
INSERT INTO "memo" VALUES('announced http://hub.invalid/team/models 2026-03-10','[]');
INSERT INTO "memo" VALUES('announced http://hub.invalid/team/models 2026-03-11','[4]');
INSERT INTO "memo" VALUES('announced http://hub.invalid/team/models 2026-03-12','[]');
INSERT INTO "memo" VALUES('analysed with','(2, [], [(''latency'', Floor(relative=0.03, absolute=None))])');
INSERT INTO "memo" VALUES('announced http://hub.invalid/team/models 2026-03-13','[5, 6]');
INSERT INTO "memo" VALUES('issue http://hub.invalid/team/models 202603_project_All_Models_Test_Report_On_main','1');
INSERT INTO "memo" VALUES('analyse from','2026-03-13');
CREATE TABLE outbox (
	night DATE NOT NULL, 
	line TEXT NOT NULL, 
	version INTEGER NOT NULL, 
	sent_version INTEGER NOT NULL, 
	PRIMARY KEY (night, line)
);
INSERT INTO "outbox" VALUES('2026-03-01','',9,9);
INSERT INTO "outbox" VALUES('2026-03-02','',9,9);
INSERT INTO "outbox" VALUES('2026-03-03','',9,9);
INSERT INTO "outbox" VALUES('2026-03-04','',9,9);
INSERT INTO "outbox" VALUES('2026-03-05','',9,9);
INSERT INTO "outbox" VALUES('2026-03-06','',10,10);
INSERT INTO "outbox" VALUES('2026-03-07','',24,24);
INSERT INTO "outbox" VALUES('2026-03-08','',9,9);
INSERT INTO "outbox" VALUES('2026-03-09','',9,9);
INSERT INTO "outbox" VALUES('2026-03-10','',9,9);
INSERT INTO "outbox" VALUES('2026-03-11','',9,9);
INSERT INTO "outbox" VALUES('2026-03-12','',9,9);
INSERT INTO "outbox" VALUES('2026-03-13','',10,9);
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
INSERT INTO "point" VALUES(2,1,10.0);
INSERT INTO "point" VALUES(2,2,10.0);
INSERT INTO "point" VALUES(2,3,10.0);
INSERT INTO "point" VALUES(2,4,10.0);
INSERT INTO "point" VALUES(2,5,10.0);
INSERT INTO "point" VALUES(2,6,10.0);
INSERT INTO "point" VALUES(3,1,10.0);
INSERT INTO "point" VALUES(3,2,10.0);
INSERT INTO "point" VALUES(3,3,10.0);
INSERT INTO "point" VALUES(3,4,10.0);
INSERT INTO "point" VALUES(3,5,10.0);
INSERT INTO "point" VALUES(3,6,10.0);
INSERT INTO "point" VALUES(4,1,10.0);
INSERT INTO "point" VALUES(4,2,10.0);
INSERT INTO "point" VALUES(4,3,10.0);
INSERT INTO "point" VALUES(4,4,10.0);
INSERT INTO "point" VALUES(4,5,10.0);
INSERT INTO "point" VALUES(4,6,10.0);
INSERT INTO "point" VALUES(5,1,10.0);
INSERT INTO "point" VALUES(5,2,13.0);
INSERT INTO "point" VALUES(5,3,10.0);
INSERT INTO "point" VALUES(5,4,10.0);
INSERT INTO "point" VALUES(5,5,10.0);
INSERT INTO "point" VALUES(5,6,10.0);
INSERT INTO "point" VALUES(6,1,10.0);
INSERT INTO "point" VALUES(6,2,13.0);
INSERT INTO "point" VALUES(6,3,10.0);
INSERT INTO "point" VALUES(6,4,10.0);
INSERT INTO "point" VALUES(6,5,10.0);
INSERT INTO "point" VALUES(6,6,10.0);
INSERT INTO "point" VALUES(7,1,10.0);
INSERT INTO "point" VALUES(7,2,13.0);
INSERT INTO "point" VALUES(7,3,15.0);
INSERT INTO "point" VALUES(7,4,10.0);
INSERT INTO "point" VALUES(7,5,10.0);
INSERT INTO "point" VALUES(7,6,10.0);
INSERT INTO "point" VALUES(8,1,10.0);
INSERT INTO "point" VALUES(8,2,13.0);
INSERT INTO "point" VALUES(8,3,15.0);
INSERT INTO "point" VALUES(8,4,10.0);
INSERT INTO "point" VALUES(8,5,10.0);
INSERT INTO "point" VALUES(8,6,10.0);
INSERT INTO "point" VALUES(9,1,10.0);
INSERT INTO "point" VALUES(9,2,13.0);
INSERT INTO "point" VALUES(9,3,15.0);
INSERT INTO "point" VALUES(9,5,10.0);
INSERT INTO "point" VALUES(9,6,10.0);
INSERT INTO "point" VALUES(10,1,10.0);
INSERT INTO "point" VALUES(10,2,13.0);
INSERT INTO "point" VALUES(10,3,15.0);
INSERT INTO "point" VALUES(10,5,12.0);
INSERT INTO "point" VALUES(10,6,10.0);
INSERT INTO "point" VALUES(11,1,10.0);
INSERT INTO "point" VALUES(11,2,13.0);
INSERT INTO "point" VALUES(11,3,15.0);
INSERT INTO "point" VALUES(11,5,12.0);
INSERT INTO "point" VALUES(11,6,10.0);
INSERT INTO "point" VALUES(12,1,10.0);
INSERT INTO "point" VALUES(12,2,13.0);
INSERT INTO "point" VALUES(12,3,15.0);
INSERT INTO "point" VALUES(12,5,12.0);
INSERT INTO "point" VALUES(12,6,14.0);
INSERT INTO "point" VALUES(13,7,100.75);
INSERT INTO "point" VALUES(14,7,97.316);
INSERT INTO "point" VALUES(15,7,98.837);
INSERT INTO "point" VALUES(16,7,100.11);
INSERT INTO "point" VALUES(17,7,102.212);
INSERT INTO "point" VALUES(18,7,100.006);
INSERT INTO "point" VALUES(19,7,97.511);
INSERT INTO "point" VALUES(20,7,100.471);
INSERT INTO "point" VALUES(21,7,98.202);
INSERT INTO "point" VALUES(22,7,101.84);
INSERT INTO "point" VALUES(23,7,99.616);
INSERT INTO "point" VALUES(24,7,102.672);
INSERT INTO "point" VALUES(25,7,99.804);
INSERT INTO "point" VALUES(26,7,98.462);
INSERT INTO "point" VALUES(27,7,97.795);
INSERT INTO "point" VALUES(28,7,99.459);
INSERT INTO "point" VALUES(29,7,100.668);
INSERT INTO "point" VALUES(30,7,101.784);
INSERT INTO "point" VALUES(31,7,100.4);
INSERT INTO "point" VALUES(32,7,98.892);
INSERT INTO "point" VALUES(33,7,100.751);
INSERT INTO "point" VALUES(34,7,97.845);
INSERT INTO "point" VALUES(35,7,100.757);
INSERT INTO "point" VALUES(36,7,98.875);
INSERT INTO "point" VALUES(37,7,102.244);
INSERT INTO "point" VALUES(38,7,101.487);
INSERT INTO "point" VALUES(39,7,100.549);
INSERT INTO "point" VALUES(40,7,98.467);
INSERT INTO "point" VALUES(41,7,100.826);
INSERT INTO "point" VALUES(42,7,100.552);
INSERT INTO "point" VALUES(43,7,99.177);
INSERT INTO "point" VALUES(44,7,99.067);
INSERT INTO "point" VALUES(45,7,101.907);
INSERT INTO "point" VALUES(46,7,99.399);
INSERT INTO "point" VALUES(47,7,100.665);
INSERT INTO "point" VALUES(48,7,102.086);
INSERT INTO "point" VALUES(49,7,97.772);
INSERT INTO "point" VALUES(50,7,102.68);
INSERT INTO "point" VALUES(51,7,101.52);
INSERT INTO "point" VALUES(52,7,99.029);
INSERT INTO "point" VALUES(53,7,98.573);
INSERT INTO "point" VALUES(54,7,98.17);
INSERT INTO "point" VALUES(55,7,101.403);
INSERT INTO "point" VALUES(56,7,96.142);
INSERT INTO "point" VALUES(57,7,101.398);
INSERT INTO "point" VALUES(58,7,100.252);
INSERT INTO "point" VALUES(59,7,98.974);
INSERT INTO "point" VALUES(60,7,99.238);
INSERT INTO "point" VALUES(61,7,99.449);
INSERT INTO "point" VALUES(62,7,99.654);
INSERT INTO "point" VALUES(63,7,101.335);
INSERT INTO "point" VALUES(64,7,98.747);
INSERT INTO "point" VALUES(65,7,101.642);
INSERT INTO "point" VALUES(66,7,101.481);
INSERT INTO "point" VALUES(67,7,99.622);
INSERT INTO "point" VALUES(68,7,100.916);
INSERT INTO "point" VALUES(69,7,99.186);
INSERT INTO "point" VALUES(70,7,100.083);
INSERT INTO "point" VALUES(71,7,100.749);
INSERT INTO "point" VALUES(72,7,102.91);
INSERT INTO "point" VALUES(73,7,99.924);
INSERT INTO "point" VALUES(74,7,99.774);
INSERT INTO "point" VALUES(75,7,100.049);
INSERT INTO "point" VALUES(76,7,99.726);
INSERT INTO "point" VALUES(77,7,98.382);
INSERT INTO "point" VALUES(78,7,102.819);
INSERT INTO "point" VALUES(79,7,99.067);
INSERT INTO "point" VALUES(80,7,99.121);
INSERT INTO "point" VALUES(81,7,98.931);
INSERT INTO "point" VALUES(82,7,101.037);
INSERT INTO "point" VALUES(83,7,104.452);
INSERT INTO "point" VALUES(84,7,104.556);
INSERT INTO "point" VALUES(85,7,101.484);
INSERT INTO "point" VALUES(86,7,100.522);
INSERT INTO "point" VALUES(87,7,99.965);
INSERT INTO "point" VALUES(88,1,10.0);
INSERT INTO "point" VALUES(88,2,13.0);
INSERT INTO "point" VALUES(88,3,15.0);
INSERT INTO "point" VALUES(88,5,12.0);
INSERT INTO "point" VALUES(88,6,14.0);
CREATE TABLE result (
	run_id INTEGER NOT NULL, 
	bench_case_id INTEGER NOT NULL, 
	status TEXT NOT NULL, 
	reason TEXT NOT NULL, 
	details TEXT NOT NULL, 
	PRIMARY KEY (run_id, bench_case_id), 
	CONSTRAINT fk_result_run_id FOREIGN KEY(run_id) REFERENCES run (id), 
	CONSTRAINT fk_result_bench_case_id FOREIGN KEY(bench_case_id) REFERENCES bench_case (id)
)
 WITHOUT ROWID

;
INSERT INTO "result" VALUES(1,1,'ok','','{"memory_source": "rss", "workload": "8c38f2f1750b"}');
INSERT INTO "result" VALUES(1,2,'ok','','{"memory_source": "rss", "workload": "8c38f2f1750b"}');
INSERT INTO "result" VALUES(1,3,'ok','','{"memory_source": "rss", "workload": "8c38f2f1750b"}');
INSERT INTO "result" VALUES(1,4,'ok','','{"memory_source": "rss", "workload": "8c38f2f1750b"}');
INSERT INTO "result" VALUES(1,5,'ok','','{"memory_source": "rss", "workload": "8c38f2f1750b"}');
INSERT INTO "result" VALUES(1,6,'ok','','{"memory_source": "rss", "workload": "8c38f2f1750b"}');
INSERT INTO "result" VALUES(2,1,'ok','','{"memory_source": "rss", "workload": "8c38f2f1750b"}');
INSERT INTO "result" VALUES(2,2,'ok','','{"memory_source": "rss", "workload": "8c38f2f1750b"}');
INSERT INTO "result" VALUES(2,3,'ok','','{"memory_source": "rss", "workload": "8c38f2f1750b"}');
INSERT INTO "result" VALUES(2,4,'ok','','{"memory_source": "rss", "workload": "8c38f2f1750b"}');
INSERT INTO "result" VALUES(2,5,'ok','','{"memory_source": "rss", "workload": "8c38f2f1750b"}');
INSERT INTO "result" VALUES(2,6,'ok','','{"memory_source": "rss", "workload": "8c38f2f1750b"}');
INSERT INTO "result" VALUES(3,1,'ok','','{"memory_source": "rss", "workload": "8c38f2f1750b"}');
INSERT INTO "result" VALUES(3,2,'ok','','{"memory_source": "rss", "workload": "8c38f2f1750b"}');
INSERT INTO "result" VALUES(3,3,'ok','','{"memory_source": "rss", "workload": "8c38f2f1750b"}');
INSERT INTO "result" VALUES(3,4,'ok','','{"memory_source": "rss", "workload": "8c38f2f1750b"}');
INSERT INTO "result" VALUES(3,5,'ok','','{"memory_source": "rss", "workload": "8c38f2f1750b"}');
INSERT INTO "result" VALUES(3,6,'ok','','{"memory_source": "rss", "workload": "8c38f2f1750b"}');
INSERT INTO "result" VALUES(4,1,'ok','','{"memory_source": "rss", "workload": "8c38f2f1750b"}');
INSERT INTO "result" VALUES(4,2,'ok','','{"memory_source": "rss", "workload": "8c38f2f1750b"}');
INSERT INTO "result" VALUES(4,3,'ok','','{"memory_source": "rss", "workload": "8c38f2f1750b"}');
INSERT INTO "result" VALUES(4,4,'ok','','{"memory_source": "rss", "workload": "8c38f2f1750b"}');
INSERT INTO "result" VALUES(4,5,'ok','','{"memory_source": "rss", "workload": "8c38f2f1750b"}');
INSERT INTO "result" VALUES(4,6,'ok','','{"memory_source": "rss", "workload": "8c38f2f1750b"}');
INSERT INTO "result" VALUES(5,1,'ok','','{"memory_source": "rss", "workload": "8c38f2f1750b"}');
INSERT INTO "result" VALUES(5,2,'ok','','{"memory_source": "rss", "workload": "8c38f2f1750b"}');
INSERT INTO "result" VALUES(5,3,'ok','','{"memory_source": "rss", "workload": "8c38f2f1750b"}');
INSERT INTO "result" VALUES(5,4,'ok','','{"memory_source": "rss", "workload": "8c38f2f1750b"}');
INSERT INTO "result" VALUES(5,5,'ok','','{"memory_source": "rss", "workload": "8c38f2f1750b"}');
INSERT INTO "result" VALUES(5,6,'ok','','{"memory_source": "rss", "workload": "8c38f2f1750b"}');
INSERT INTO "result" VALUES(6,1,'ok','','{"memory_source": "rss", "workload": "8c38f2f1750b"}');
INSERT INTO "result" VALUES(6,2,'ok','','{"memory_source": "rss", "workload": "8c38f2f1750b"}');
INSERT INTO "result" VALUES(6,3,'ok','','{"memory_source": "rss", "workload": "8c38f2f1750b"}');
INSERT INTO "result" VALUES(6,4,'ok','','{"memory_source": "rss", "workload": "8c38f2f1750b"}');
INSERT INTO "result" VALUES(6,5,'ok','','{"memory_source": "rss", "workload": "8c38f2f1750b"}');
INSERT INTO "result" VALUES(6,6,'ok','','{"memory_source": "rss", "workload": "8c38f2f1750b"}');
INSERT INTO "result" VALUES(7,1,'ok','','{"memory_source": "rss", "workload": "8c38f2f1750b"}');
INSERT INTO "result" VALUES(7,2,'ok','','{"memory_source": "rss", "workload": "8c38f2f1750b"}');
INSERT INTO "result" VALUES(7,3,'ok','','{"memory_source": "rss", "workload": "8c38f2f1750b"}');
INSERT INTO "result" VALUES(7,4,'ok','','{"memory_source": "rss", "workload": "8c38f2f1750b"}');
INSERT INTO "result" VALUES(7,5,'ok','','{"memory_source": "rss", "workload": "8c38f2f1750b"}');
INSERT INTO "result" VALUES(7,6,'ok','','{"memory_source": "rss", "workload": "8c38f2f1750b"}');
INSERT INTO "result" VALUES(8,1,'ok','','{"memory_source": "rss", "workload": "8c38f2f1750b"}');
INSERT INTO "result" VALUES(8,2,'ok','','{"memory_source": "rss", "workload": "8c38f2f1750b"}');
INSERT INTO "result" VALUES(8,3,'ok','','{"memory_source": "rss", "workload": "8c38f2f1750b"}');
INSERT INTO "result" VALUES(8,4,'ok','','{"memory_source": "rss", "workload": "8c38f2f1750b"}');
INSERT INTO "result" VALUES(8,5,'ok','','{"memory_source": "rss", "workload": "8c38f2f1750b"}');
INSERT INTO "result" VALUES(8,6,'ok','','{"memory_source": "rss", "workload": "8c38f2f1750b"}');
INSERT INTO "result" VALUES(9,1,'ok','','{"memory_source": "rss", "workload": "8c38f2f1750b"}');
INSERT INTO "result" VALUES(9,2,'ok','','{"memory_source": "rss", "workload": "8c38f2f1750b"}');
INSERT INTO "result" VALUES(9,3,'ok','','{"memory_source": "rss", "workload": "8c38f2f1750b"}');
INSERT INTO "result" VALUES(9,4,'failed','exit code 1: AssertionError: it broke','{"memory_source": "rss", "log_tail": "Traceback (most recent call last):\n  File \"/home/team/cache/checkouts/84118c9fecb6/work.py\", line 11, in <module>\n    assert level, \"it broke\"\nAssertionError: it broke", "workload": "8c38f2f1750b"}');
INSERT INTO "result" VALUES(9,5,'ok','','{"memory_source": "rss", "workload": "8c38f2f1750b"}');
INSERT INTO "result" VALUES(9,6,'ok','','{"memory_source": "rss", "workload": "8c38f2f1750b"}');
INSERT INTO "result" VALUES(10,1,'ok','','{"memory_source": "rss", "workload": "8c38f2f1750b"}');
INSERT INTO "result" VALUES(10,2,'ok','','{"memory_source": "rss", "workload": "8c38f2f1750b"}');
INSERT INTO "result" VALUES(10,3,'ok','','{"memory_source": "rss", "workload": "8c38f2f1750b"}');
INSERT INTO "result" VALUES(10,4,'failed','exit code 1: AssertionError: it broke','{"memory_source": "rss", "log_tail": "Traceback (most recent call last):\n  File \"/home/team/cache/checkouts/d9fc2cbda4b7/work.py\", line 11, in <module>\n    assert level, \"it broke\"\nAssertionError: it broke", "workload": "8c38f2f1750b"}');
INSERT INTO "result" VALUES(10,5,'ok','','{"memory_source": "rss", "workload": "8c38f2f1750b"}');
INSERT INTO "result" VALUES(10,6,'ok','','{"memory_source": "rss", "workload": "8c38f2f1750b"}');
INSERT INTO "result" VALUES(11,1,'ok','','{"memory_source": "rss", "workload": "8c38f2f1750b"}');
INSERT INTO "result" VALUES(11,2,'ok','','{"memory_source": "rss", "workload": "8c38f2f1750b"}');
INSERT INTO "result" VALUES(11,3,'ok','','{"memory_source": "rss", "workload": "8c38f2f1750b"}');
INSERT INTO "result" VALUES(11,4,'failed','exit code 1: AssertionError: it broke','{"memory_source": "rss", "log_tail": "Traceback (most recent call last):\n  File \"/home/team/cache/checkouts/c2ebe792784d/work.py\", line 11, in <module>\n    assert level, \"it broke\"\nAssertionError: it broke", "workload": "8c38f2f1750b"}');
INSERT INTO "result" VALUES(11,5,'ok','','{"memory_source": "rss", "workload": "8c38f2f1750b"}');
INSERT INTO "result" VALUES(11,6,'ok','','{"memory_source": "rss", "workload": "8c38f2f1750b"}');
INSERT INTO "result" VALUES(12,1,'ok','','{"memory_source": "rss", "workload": "8c38f2f1750b"}');
INSERT INTO "result" VALUES(12,2,'ok','','{"memory_source": "rss", "workload": "8c38f2f1750b"}');
INSERT INTO "result" VALUES(12,3,'ok','','{"memory_source": "rss", "workload": "8c38f2f1750b"}');
INSERT INTO "result" VALUES(12,4,'failed','exit code 1: AssertionError: it broke','{"memory_source": "rss", "log_tail": "Traceback (most recent call last):\n  File \"/home/team/cache/checkouts/4c117981a13c/work.py\", line 11, in <module>\n    assert level, \"it broke\"\nAssertionError: it broke", "workload": "8c38f2f1750b"}');
INSERT INTO "result" VALUES(12,5,'ok','','{"memory_source": "rss", "workload": "8c38f2f1750b"}');
INSERT INTO "result" VALUES(12,6,'ok','','{"memory_source": "rss", "workload": "8c38f2f1750b"}');
INSERT INTO "result" VALUES(13,7,'ok','','{}');
INSERT INTO "result" VALUES(14,7,'ok','','{}');
INSERT INTO "result" VALUES(15,7,'ok','','{}');
INSERT INTO "result" VALUES(16,7,'ok','','{}');
INSERT INTO "result" VALUES(17,7,'ok','','{}');
INSERT INTO "result" VALUES(18,7,'ok','','{}');
INSERT INTO "result" VALUES(19,7,'ok','','{}');
INSERT INTO "result" VALUES(20,7,'ok','','{}');
INSERT INTO "result" VALUES(21,7,'ok','','{}');
INSERT INTO "result" VALUES(22,7,'ok','','{}');
INSERT INTO "result" VALUES(23,7,'ok','','{}');
INSERT INTO "result" VALUES(24,7,'ok','','{}');
INSERT INTO "result" VALUES(25,7,'ok','','{}');
INSERT INTO "result" VALUES(26,7,'ok','','{}');
INSERT INTO "result" VALUES(27,7,'ok','','{}');
INSERT INTO "result" VALUES(28,7,'ok','','{}');
INSERT INTO "result" VALUES(29,7,'ok','','{}');
INSERT INTO "result" VALUES(30,7,'ok','','{}');
INSERT INTO "result" VALUES(31,7,'ok','','{}');
INSERT INTO "result" VALUES(32,7,'ok','','{}');
INSERT INTO "result" VALUES(33,7,'ok','','{}');
INSERT INTO "result" VALUES(34,7,'ok','','{}');
INSERT INTO "result" VALUES(35,7,'ok','','{}');
INSERT INTO "result" VALUES(36,7,'ok','','{}');
INSERT INTO "result" VALUES(37,7,'ok','','{}');
INSERT INTO "result" VALUES(38,7,'ok','','{}');
INSERT INTO "result" VALUES(39,7,'ok','','{}');
INSERT INTO "result" VALUES(40,7,'ok','','{}');
INSERT INTO "result" VALUES(41,7,'ok','','{}');
INSERT INTO "result" VALUES(42,7,'ok','','{}');
INSERT INTO "result" VALUES(43,7,'ok','','{}');
INSERT INTO "result" VALUES(44,7,'ok','','{}');
INSERT INTO "result" VALUES(45,7,'ok','','{}');
INSERT INTO "result" VALUES(46,7,'ok','','{}');
INSERT INTO "result" VALUES(47,7,'ok','','{}');
INSERT INTO "result" VALUES(48,7,'ok','','{}');
INSERT INTO "result" VALUES(49,7,'ok','','{}');
INSERT INTO "result" VALUES(50,7,'ok','','{}');
INSERT INTO "result" VALUES(51,7,'ok','','{}');
INSERT INTO "result" VALUES(52,7,'ok','','{}');
INSERT INTO "result" VALUES(53,7,'ok','','{}');
INSERT INTO "result" VALUES(54,7,'ok','','{}');
INSERT INTO "result" VALUES(55,7,'ok','','{}');
INSERT INTO "result" VALUES(56,7,'ok','','{}');
INSERT INTO "result" VALUES(57,7,'ok','','{}');
INSERT INTO "result" VALUES(58,7,'ok','','{}');
INSERT INTO "result" VALUES(59,7,'ok','','{}');
INSERT INTO "result" VALUES(60,7,'ok','','{}');
INSERT INTO "result" VALUES(61,7,'ok','','{}');
INSERT INTO "result" VALUES(62,7,'ok','','{}');
INSERT INTO "result" VALUES(63,7,'ok','','{}');
INSERT INTO "result" VALUES(64,7,'ok','','{}');
INSERT INTO "result" VALUES(65,7,'ok','','{}');
INSERT INTO "result" VALUES(66,7,'ok','','{}');
INSERT INTO "result" VALUES(67,7,'ok','','{}');
INSERT INTO "result" VALUES(68,7,'ok','','{}');
INSERT INTO "result" VALUES(69,7,'ok','','{}');
INSERT INTO "result" VALUES(70,7,'ok','','{}');
INSERT INTO "result" VALUES(71,7,'ok','','{}');
INSERT INTO "result" VALUES(72,7,'ok','','{}');
INSERT INTO "result" VALUES(73,7,'ok','','{}');
INSERT INTO "result" VALUES(74,7,'ok','','{}');
INSERT INTO "result" VALUES(75,7,'ok','','{}');
INSERT INTO "result" VALUES(76,7,'ok','','{}');
INSERT INTO "result" VALUES(77,7,'ok','','{}');
INSERT INTO "result" VALUES(78,7,'ok','','{}');
INSERT INTO "result" VALUES(79,7,'ok','','{}');
INSERT INTO "result" VALUES(80,7,'ok','','{}');
INSERT INTO "result" VALUES(81,7,'ok','','{}');
INSERT INTO "result" VALUES(82,7,'ok','','{}');
INSERT INTO "result" VALUES(83,7,'ok','','{}');
INSERT INTO "result" VALUES(84,7,'ok','','{}');
INSERT INTO "result" VALUES(85,7,'ok','','{}');
INSERT INTO "result" VALUES(86,7,'ok','','{}');
INSERT INTO "result" VALUES(87,7,'ok','','{}');
INSERT INTO "result" VALUES(88,1,'ok','','{"memory_source": "rss", "workload": "8c38f2f1750b"}');
INSERT INTO "result" VALUES(88,2,'ok','','{"memory_source": "rss", "workload": "8c38f2f1750b"}');
INSERT INTO "result" VALUES(88,3,'ok','','{"memory_source": "rss", "workload": "8c38f2f1750b"}');
INSERT INTO "result" VALUES(88,4,'failed','exit code 1: AssertionError: it broke','{"memory_source": "rss", "log_tail": "Traceback (most recent call last):\n  File \"/home/team/cache/checkouts/2da397a88ff5/work.py\", line 11, in <module>\n    assert level, \"it broke\"\nAssertionError: it broke", "workload": "8c38f2f1750b"}');
INSERT INTO "result" VALUES(88,5,'ok','','{"memory_source": "rss", "workload": "8c38f2f1750b"}');
INSERT INTO "result" VALUES(88,6,'ok','','{"memory_source": "rss", "workload": "8c38f2f1750b"}');
CREATE TABLE revision (
	id INTEGER NOT NULL, 
	sha TEXT NOT NULL, 
	subject TEXT NOT NULL, 
	repo_url TEXT NOT NULL, 
	position INTEGER, 
	PRIMARY KEY (id), 
	CONSTRAINT uq_revision UNIQUE (sha)
);
INSERT INTO "revision" VALUES(1,'f40ba239f0f9184c0de40c3d577fc8cf11d1fda9','Change 1.2','',4);
INSERT INTO "revision" VALUES(2,'3dd0c999db6eb3b2c332c4e254c33450b3c6ec38','Change 2.2','',7);
INSERT INTO "revision" VALUES(3,'39a231e787ed6553fcb0e622251d381b13bc10d3','Change 3.2','',10);
INSERT INTO "revision" VALUES(4,'6b6873dc9c83eb56b334630e2b6ac3411a64e9d0','Change 4.2','',13);
INSERT INTO "revision" VALUES(5,'b4cc6f0275e2b2503c5247187f106eab9cb8d3a6','Change 5.2','',16);
INSERT INTO "revision" VALUES(6,'cdcb6274c59c5a78d4ec0490b614283e723d8e9e','Change 6.2','',19);
INSERT INTO "revision" VALUES(7,'6ca88c37ee14b4b85db3b1032b73466e60396d77','Change 7.2','',22);
INSERT INTO "revision" VALUES(8,'735ab55ae0d06eb6b0b802b0d75229c04ed56e6d','Change 8.2','',25);
INSERT INTO "revision" VALUES(9,'84118c9fecb6ab1ec939b694029fc6954614922f','Change 9.2','',28);
INSERT INTO "revision" VALUES(10,'d9fc2cbda4b7fcf26a1c36d204913c87aee3a880','Change 10.2','',31);
INSERT INTO "revision" VALUES(11,'c2ebe792784d80057ef686d26e0894d3aae3eb7d','Change 11.2','',34);
INSERT INTO "revision" VALUES(12,'4c117981a13c1e7d0db5ca93d4497b293c0cfe04','Change 12.2','',37);
INSERT INTO "revision" VALUES(13,'1100000','','',NULL);
INSERT INTO "revision" VALUES(14,'1100001','','',NULL);
INSERT INTO "revision" VALUES(15,'1100002','','',NULL);
INSERT INTO "revision" VALUES(16,'1100003','','',NULL);
INSERT INTO "revision" VALUES(17,'1100004','','',NULL);
INSERT INTO "revision" VALUES(18,'1100005','','',NULL);
INSERT INTO "revision" VALUES(19,'1100006','','',NULL);
INSERT INTO "revision" VALUES(20,'1100007','','',NULL);
INSERT INTO "revision" VALUES(21,'1100008','','',NULL);
INSERT INTO "revision" VALUES(22,'1100009','','',NULL);
INSERT INTO "revision" VALUES(23,'1100010','','',NULL);
INSERT INTO "revision" VALUES(24,'1100011','','',NULL);
INSERT INTO "revision" VALUES(25,'1100012','','',NULL);
INSERT INTO "revision" VALUES(26,'1100013','','',NULL);
INSERT INTO "revision" VALUES(27,'1100014','','',NULL);
INSERT INTO "revision" VALUES(28,'1100015','','',NULL);
INSERT INTO "revision" VALUES(29,'1100016','','',NULL);
INSERT INTO "revision" VALUES(30,'1100017','','',NULL);
INSERT INTO "revision" VALUES(31,'1100018','','',NULL);
INSERT INTO "revision" VALUES(32,'1100019','','',NULL);
INSERT INTO "revision" VALUES(33,'1100020','','',NULL);
INSERT INTO "revision" VALUES(34,'1100021','','',NULL);
INSERT INTO "revision" VALUES(35,'1100022','','',NULL);
INSERT INTO "revision" VALUES(36,'1100023','','',NULL);
INSERT INTO "revision" VALUES(37,'1100024','','',NULL);
INSERT INTO "revision" VALUES(38,'1200000','','',NULL);
INSERT INTO "revision" VALUES(39,'1200001','','',NULL);
INSERT INTO "revision" VALUES(40,'1200002','','',NULL);
INSERT INTO "revision" VALUES(41,'1200003','','',NULL);
INSERT INTO "revision" VALUES(42,'1200004','','',NULL);
INSERT INTO "revision" VALUES(43,'1200005','','',NULL);
INSERT INTO "revision" VALUES(44,'1200006','','',NULL);
INSERT INTO "revision" VALUES(45,'1200007','','',NULL);
INSERT INTO "revision" VALUES(46,'1200008','','',NULL);
INSERT INTO "revision" VALUES(47,'1200009','','',NULL);
INSERT INTO "revision" VALUES(48,'1200010','','',NULL);
INSERT INTO "revision" VALUES(49,'1200011','','',NULL);
INSERT INTO "revision" VALUES(50,'1200012','','',NULL);
INSERT INTO "revision" VALUES(51,'1200013','','',NULL);
INSERT INTO "revision" VALUES(52,'1200014','','',NULL);
INSERT INTO "revision" VALUES(53,'1200015','','',NULL);
INSERT INTO "revision" VALUES(54,'1200016','','',NULL);
INSERT INTO "revision" VALUES(55,'1200017','','',NULL);
INSERT INTO "revision" VALUES(56,'1200018','','',NULL);
INSERT INTO "revision" VALUES(57,'1200019','','',NULL);
INSERT INTO "revision" VALUES(58,'1200020','','',NULL);
INSERT INTO "revision" VALUES(59,'1200021','','',NULL);
INSERT INTO "revision" VALUES(60,'1200022','','',NULL);
INSERT INTO "revision" VALUES(61,'1200023','','',NULL);
INSERT INTO "revision" VALUES(62,'1200024','','',NULL);
INSERT INTO "revision" VALUES(63,'1300000','','',NULL);
INSERT INTO "revision" VALUES(64,'1300001','','',NULL);
INSERT INTO "revision" VALUES(65,'1300002','','',NULL);
INSERT INTO "revision" VALUES(66,'1300003','','',NULL);
INSERT INTO "revision" VALUES(67,'1300004','','',NULL);
INSERT INTO "revision" VALUES(68,'1300005','','',NULL);
INSERT INTO "revision" VALUES(69,'1300006','','',NULL);
INSERT INTO "revision" VALUES(70,'1300007','','',NULL);
INSERT INTO "revision" VALUES(71,'1300008','','',NULL);
INSERT INTO "revision" VALUES(72,'1300009','','',NULL);
INSERT INTO "revision" VALUES(73,'1300010','','',NULL);
INSERT INTO "revision" VALUES(74,'1300011','','',NULL);
INSERT INTO "revision" VALUES(75,'1300012','','',NULL);
INSERT INTO "revision" VALUES(76,'1300013','','',NULL);
INSERT INTO "revision" VALUES(77,'1300014','','',NULL);
INSERT INTO "revision" VALUES(78,'1300015','','',NULL);
INSERT INTO "revision" VALUES(79,'1300016','','',NULL);
INSERT INTO "revision" VALUES(80,'1300017','','',NULL);
INSERT INTO "revision" VALUES(81,'1300018','','',NULL);
INSERT INTO "revision" VALUES(82,'1300019','','',NULL);
INSERT INTO "revision" VALUES(83,'1300020','','',NULL);
INSERT INTO "revision" VALUES(84,'1300021','','',NULL);
INSERT INTO "revision" VALUES(85,'1300022','','',NULL);
INSERT INTO "revision" VALUES(86,'1300023','','',NULL);
INSERT INTO "revision" VALUES(87,'1300024','','',NULL);
INSERT INTO "revision" VALUES(88,'2da397a88ff594000a5ba399896807f675148e43','Change 13.2','',40);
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
	build_log TEXT, 
	PRIMARY KEY (id), 
	CONSTRAINT uq_run UNIQUE (night, revision_id, testbed_id, line, purpose, attempt), 
	CONSTRAINT fk_run_revision_id FOREIGN KEY(revision_id) REFERENCES revision (id), 
	CONSTRAINT fk_run_testbed_id FOREIGN KEY(testbed_id) REFERENCES testbed (id)
);
INSERT INTO "run" VALUES(1,'2026-03-01',1,1,1,'','nightly','project','main','0.1.0','{"python": "3.11.7", "torch": "2.13.0+cpu", "cores": "2", "kernel": "7.3.0-fc-v793"}','2026-12-25 16:09:43.779684',NULL,NULL);
INSERT INTO "run" VALUES(2,'2026-03-02',2,1,1,'','nightly','project','main','0.1.0','{"python": "3.11.7", "torch": "2.13.0+cpu", "cores": "2", "kernel": "7.3.0-fc-v793"}','2026-12-25 16:09:46.448991',NULL,NULL);
INSERT INTO "run" VALUES(3,'2026-03-03',3,1,1,'','nightly','project','main','0.1.0','{"python": "3.11.7", "torch": "2.13.0+cpu", "cores": "2", "kernel": "7.3.0-fc-v793"}','2026-12-25 16:09:50.307526',NULL,NULL);
INSERT INTO "run" VALUES(4,'2026-03-04',4,1,1,'','nightly','project','main','0.1.0','{"python": "3.11.7", "torch": "2.13.0+cpu", "cores": "2", "kernel": "7.3.0-fc-v793"}','2026-12-25 16:09:53.863239',NULL,NULL);
INSERT INTO "run" VALUES(5,'2026-03-05',5,1,1,'','nightly','project','main','0.1.0','{"python": "3.11.7", "torch": "2.13.0+cpu", "cores": "2", "kernel": "7.3.0-fc-v793"}','2026-12-25 16:09:57.067477',NULL,NULL);
INSERT INTO "run" VALUES(6,'2026-03-06',6,1,1,'','nightly','project','main','0.1.0','{"python": "3.11.7", "torch": "2.13.0+cpu", "cores": "2", "kernel": "7.3.0-fc-v793"}','2026-12-25 16:10:00.271637',NULL,NULL);
INSERT INTO "run" VALUES(7,'2026-03-07',7,1,1,'','nightly','project','main','0.1.0','{"python": "3.11.7", "torch": "2.13.0+cpu", "cores": "2", "kernel": "7.3.0-fc-v793"}','2026-12-25 16:10:03.537107',NULL,NULL);
INSERT INTO "run" VALUES(8,'2026-03-08',8,1,1,'','nightly','project','main','0.1.0','{"python": "3.11.7", "torch": "2.13.0+cpu", "cores": "2", "kernel": "7.3.0-fc-v793"}','2026-12-25 16:10:13.930476',NULL,NULL);
INSERT INTO "run" VALUES(9,'2026-03-09',9,1,1,'','nightly','project','main','0.1.0','{"python": "3.11.7", "torch": "2.13.0+cpu", "cores": "2", "kernel": "7.3.0-fc-v793"}','2026-12-25 16:10:17.790460',NULL,NULL);
INSERT INTO "run" VALUES(10,'2026-03-10',10,1,1,'','nightly','project','main','0.1.0','{"python": "3.11.7", "torch": "2.13.0+cpu", "cores": "2", "kernel": "7.3.0-fc-v793"}','2026-12-25 16:10:21.024744',NULL,NULL);
INSERT INTO "run" VALUES(11,'2026-03-11',11,1,1,'','nightly','project','main','0.1.0','{"python": "3.11.7", "torch": "2.13.0+cpu", "cores": "2", "kernel": "7.3.0-fc-v793"}','2026-12-25 16:10:23.736228',NULL,NULL);
INSERT INTO "run" VALUES(12,'2026-03-12',12,1,1,'','nightly','project','main','0.1.0','{"python": "3.11.7", "torch": "2.13.0+cpu", "cores": "2", "kernel": "7.3.0-fc-v793"}','2026-12-25 16:10:26.354140',NULL,NULL);
INSERT INTO "run" VALUES(13,'2026-03-11',13,2,1,'','nightly','','','','{}','2026-12-25 16:10:29.091882',NULL,NULL);
INSERT INTO "run" VALUES(14,'2026-03-11',14,2,1,'','nightly','','','','{}','2026-12-25 16:10:29.096331',NULL,NULL);
INSERT INTO "run" VALUES(15,'2026-03-11',15,2,1,'','nightly','','','','{}','2026-12-25 16:10:29.096398',NULL,NULL);
INSERT INTO "run" VALUES(16,'2026-03-11',16,2,1,'','nightly','','','','{}','2026-12-25 16:10:29.096492',NULL,NULL);
INSERT INTO "run" VALUES(17,'2026-03-11',17,2,1,'','nightly','','','','{}','2026-12-25 16:10:29.096543',NULL,NULL);
INSERT INTO "run" VALUES(18,'2026-03-11',18,2,1,'','nightly','','','','{}','2026-12-25 16:10:29.096583',NULL,NULL);
INSERT INTO "run" VALUES(19,'2026-03-11',19,2,1,'','nightly','','','','{}','2026-12-25 16:10:29.096618',NULL,NULL);
INSERT INTO "run" VALUES(20,'2026-03-11',20,2,1,'','nightly','','','','{}','2026-12-25 16:10:29.096661',NULL,NULL);
INSERT INTO "run" VALUES(21,'2026-03-11',21,2,1,'','nightly','','','','{}','2026-12-25 16:10:29.096695',NULL,NULL);
INSERT INTO "run" VALUES(22,'2026-03-11',22,2,1,'','nightly','','','','{}','2026-12-25 16:10:29.096728',NULL,NULL);
INSERT INTO "run" VALUES(23,'2026-03-11',23,2,1,'','nightly','','','','{}','2026-12-25 16:10:29.096759',NULL,NULL);
INSERT INTO "run" VALUES(24,'2026-03-11',24,2,1,'','nightly','','','','{}','2026-12-25 16:10:29.096790',NULL,NULL);
INSERT INTO "run" VALUES(25,'2026-03-11',25,2,1,'','nightly','','','','{}','2026-12-25 16:10:29.096818',NULL,NULL);
INSERT INTO "run" VALUES(26,'2026-03-11',26,2,1,'','nightly','','','','{}','2026-12-25 16:10:29.096848',NULL,NULL);
INSERT INTO "run" VALUES(27,'2026-03-11',27,2,1,'','nightly','','','','{}','2026-12-25 16:10:29.096876',NULL,NULL);
INSERT INTO "run" VALUES(28,'2026-03-11',28,2,1,'','nightly','','','','{}','2026-12-25 16:10:29.096905',NULL,NULL);
INSERT INTO "run" VALUES(29,'2026-03-11',29,2,1,'','nightly','','','','{}','2026-12-25 16:10:29.096933',NULL,NULL);
INSERT INTO "run" VALUES(30,'2026-03-11',30,2,1,'','nightly','','','','{}','2026-12-25 16:10:29.096962',NULL,NULL);
INSERT INTO "run" VALUES(31,'2026-03-11',31,2,1,'','nightly','','','','{}','2026-12-25 16:10:29.096991',NULL,NULL);
INSERT INTO "run" VALUES(32,'2026-03-11',32,2,1,'','nightly','','','','{}','2026-12-25 16:10:29.097027',NULL,NULL);
INSERT INTO "run" VALUES(33,'2026-03-11',33,2,1,'','nightly','','','','{}','2026-12-25 16:10:29.097073',NULL,NULL);
INSERT INTO "run" VALUES(34,'2026-03-11',34,2,1,'','nightly','','','','{}','2026-12-25 16:10:29.097115',NULL,NULL);
INSERT INTO "run" VALUES(35,'2026-03-11',35,2,1,'','nightly','','','','{}','2026-12-25 16:10:29.097158',NULL,NULL);
INSERT INTO "run" VALUES(36,'2026-03-11',36,2,1,'','nightly','','','','{}','2026-12-25 16:10:29.097197',NULL,NULL);
INSERT INTO "run" VALUES(37,'2026-03-11',37,2,1,'','nightly','','','','{}','2026-12-25 16:10:29.097234',NULL,NULL);
INSERT INTO "run" VALUES(38,'2026-03-12',38,2,1,'','nightly','','','','{}','2026-12-25 16:10:29.097274',NULL,NULL);
INSERT INTO "run" VALUES(39,'2026-03-12',39,2,1,'','nightly','','','','{}','2026-12-25 16:10:29.097310',NULL,NULL);
INSERT INTO "run" VALUES(40,'2026-03-12',40,2,1,'','nightly','','','','{}','2026-12-25 16:10:29.097347',NULL,NULL);
INSERT INTO "run" VALUES(41,'2026-03-12',41,2,1,'','nightly','','','','{}','2026-12-25 16:10:29.097386',NULL,NULL);
INSERT INTO "run" VALUES(42,'2026-03-12',42,2,1,'','nightly','','','','{}','2026-12-25 16:10:29.097457',NULL,NULL);
INSERT INTO "run" VALUES(43,'2026-03-12',43,2,1,'','nightly','','','','{}','2026-12-25 16:10:29.097506',NULL,NULL);
INSERT INTO "run" VALUES(44,'2026-03-12',44,2,1,'','nightly','','','','{}','2026-12-25 16:10:29.097546',NULL,NULL);
INSERT INTO "run" VALUES(45,'2026-03-12',45,2,1,'','nightly','','','','{}','2026-12-25 16:10:29.097586',NULL,NULL);
INSERT INTO "run" VALUES(46,'2026-03-12',46,2,1,'','nightly','','','','{}','2026-12-25 16:10:29.097642',NULL,NULL);
INSERT INTO "run" VALUES(47,'2026-03-12',47,2,1,'','nightly','','','','{}','2026-12-25 16:10:29.097680',NULL,NULL);
INSERT INTO "run" VALUES(48,'2026-03-12',48,2,1,'','nightly','','','','{}','2026-12-25 16:10:29.097722',NULL,NULL);
INSERT INTO "run" VALUES(49,'2026-03-12',49,2,1,'','nightly','','','','{}','2026-12-25 16:10:29.097762',NULL,NULL);
INSERT INTO "run" VALUES(50,'2026-03-12',50,2,1,'','nightly','','','','{}','2026-12-25 16:10:29.097801',NULL,NULL);
INSERT INTO "run" VALUES(51,'2026-03-12',51,2,1,'','nightly','','','','{}','2026-12-25 16:10:29.097839',NULL,NULL);
INSERT INTO "run" VALUES(52,'2026-03-12',52,2,1,'','nightly','','','','{}','2026-12-25 16:10:29.097878',NULL,NULL);
INSERT INTO "run" VALUES(53,'2026-03-12',53,2,1,'','nightly','','','','{}','2026-12-25 16:10:29.097917',NULL,NULL);
INSERT INTO "run" VALUES(54,'2026-03-12',54,2,1,'','nightly','','','','{}','2026-12-25 16:10:29.097957',NULL,NULL);
INSERT INTO "run" VALUES(55,'2026-03-12',55,2,1,'','nightly','','','','{}','2026-12-25 16:10:29.097994',NULL,NULL);
INSERT INTO "run" VALUES(56,'2026-03-12',56,2,1,'','nightly','','','','{}','2026-12-25 16:10:29.098034',NULL,NULL);
INSERT INTO "run" VALUES(57,'2026-03-12',57,2,1,'','nightly','','','','{}','2026-12-25 16:10:29.098070',NULL,NULL);
INSERT INTO "run" VALUES(58,'2026-03-12',58,2,1,'','nightly','','','','{}','2026-12-25 16:10:29.098106',NULL,NULL);
INSERT INTO "run" VALUES(59,'2026-03-12',59,2,1,'','nightly','','','','{}','2026-12-25 16:10:29.098144',NULL,NULL);
INSERT INTO "run" VALUES(60,'2026-03-12',60,2,1,'','nightly','','','','{}','2026-12-25 16:10:29.098182',NULL,NULL);
INSERT INTO "run" VALUES(61,'2026-03-12',61,2,1,'','nightly','','','','{}','2026-12-25 16:10:29.098219',NULL,NULL);
INSERT INTO "run" VALUES(62,'2026-03-12',62,2,1,'','nightly','','','','{}','2026-12-25 16:10:29.098256',NULL,NULL);
INSERT INTO "run" VALUES(63,'2026-03-13',63,2,1,'','nightly','','','','{}','2026-12-25 16:10:29.098292',NULL,NULL);
INSERT INTO "run" VALUES(64,'2026-03-13',64,2,1,'','nightly','','','','{}','2026-12-25 16:10:29.098328',NULL,NULL);
INSERT INTO "run" VALUES(65,'2026-03-13',65,2,1,'','nightly','','','','{}','2026-12-25 16:10:29.098364',NULL,NULL);
INSERT INTO "run" VALUES(66,'2026-03-13',66,2,1,'','nightly','','','','{}','2026-12-25 16:10:29.098446',NULL,NULL);
INSERT INTO "run" VALUES(67,'2026-03-13',67,2,1,'','nightly','','','','{}','2026-12-25 16:10:29.098494',NULL,NULL);
INSERT INTO "run" VALUES(68,'2026-03-13',68,2,1,'','nightly','','','','{}','2026-12-25 16:10:29.098534',NULL,NULL);
INSERT INTO "run" VALUES(69,'2026-03-13',69,2,1,'','nightly','','','','{}','2026-12-25 16:10:29.098573',NULL,NULL);
INSERT INTO "run" VALUES(70,'2026-03-13',70,2,1,'','nightly','','','','{}','2026-12-25 16:10:29.098614',NULL,NULL);
INSERT INTO "run" VALUES(71,'2026-03-13',71,2,1,'','nightly','','','','{}','2026-12-25 16:10:29.098654',NULL,NULL);
INSERT INTO "run" VALUES(72,'2026-03-13',72,2,1,'','nightly','','','','{}','2026-12-25 16:10:29.102889',NULL,NULL);
INSERT INTO "run" VALUES(73,'2026-03-13',73,2,1,'','nightly','','','','{}','2026-12-25 16:10:29.102960',NULL,NULL);
INSERT INTO "run" VALUES(74,'2026-03-13',74,2,1,'','nightly','','','','{}','2026-12-25 16:10:29.103020',NULL,NULL);
INSERT INTO "run" VALUES(75,'2026-03-13',75,2,1,'','nightly','','','','{}','2026-12-25 16:10:29.103069',NULL,NULL);
INSERT INTO "run" VALUES(76,'2026-03-13',76,2,1,'','nightly','','','','{}','2026-12-25 16:10:29.103113',NULL,NULL);
INSERT INTO "run" VALUES(77,'2026-03-13',77,2,1,'','nightly','','','','{}','2026-12-25 16:10:29.103160',NULL,NULL);
INSERT INTO "run" VALUES(78,'2026-03-13',78,2,1,'','nightly','','','','{}','2026-12-25 16:10:29.103209',NULL,NULL);
INSERT INTO "run" VALUES(79,'2026-03-13',79,2,1,'','nightly','','','','{}','2026-12-25 16:10:29.103255',NULL,NULL);
INSERT INTO "run" VALUES(80,'2026-03-13',80,2,1,'','nightly','','','','{}','2026-12-25 16:10:29.103301',NULL,NULL);
INSERT INTO "run" VALUES(81,'2026-03-13',81,2,1,'','nightly','','','','{}','2026-12-25 16:10:29.103384',NULL,NULL);
INSERT INTO "run" VALUES(82,'2026-03-13',82,2,1,'','nightly','','','','{}','2026-12-25 16:10:29.103479',NULL,NULL);
INSERT INTO "run" VALUES(83,'2026-03-13',83,2,1,'','nightly','','','','{}','2026-12-25 16:10:29.103530',NULL,NULL);
INSERT INTO "run" VALUES(84,'2026-03-13',84,2,1,'','nightly','','','','{}','2026-12-25 16:10:29.103578',NULL,NULL);
INSERT INTO "run" VALUES(85,'2026-03-13',85,2,1,'','nightly','','','','{}','2026-12-25 16:10:29.103622',NULL,NULL);
INSERT INTO "run" VALUES(86,'2026-03-13',86,2,1,'','nightly','','','','{}','2026-12-25 16:10:29.103685',NULL,NULL);
INSERT INTO "run" VALUES(87,'2026-03-13',87,2,1,'','nightly','','','','{}','2026-12-25 16:10:29.103743',NULL,NULL);
INSERT INTO "run" VALUES(88,'2026-03-13',88,1,1,'','nightly','project','main','0.1.0','{"python": "3.11.7", "torch": "2.13.0+cpu", "cores": "2", "kernel": "7.3.0-fc-v793"}','2026-12-25 16:10:29.711860',NULL,NULL);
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
INSERT INTO "sample" VALUES(1,1,'memory',0,11.01953125);
INSERT INTO "sample" VALUES(2,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(2,1,'memory',0,10.98828125);
INSERT INTO "sample" VALUES(3,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(3,1,'memory',0,11.0390625);
INSERT INTO "sample" VALUES(4,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(4,1,'memory',0,11.0234375);
INSERT INTO "sample" VALUES(5,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(5,1,'memory',0,11.0234375);
INSERT INTO "sample" VALUES(6,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(6,1,'memory',0,10.98828125);
INSERT INTO "sample" VALUES(7,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(7,1,'memory',0,11.02734375);
INSERT INTO "sample" VALUES(8,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(8,1,'memory',0,11.03125);
INSERT INTO "sample" VALUES(9,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(9,1,'memory',0,10.9609375);
INSERT INTO "sample" VALUES(10,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(10,1,'memory',0,11.04296875);
INSERT INTO "sample" VALUES(11,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(11,1,'memory',0,11.02734375);
INSERT INTO "sample" VALUES(12,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(12,1,'memory',0,11.02734375);
INSERT INTO "sample" VALUES(13,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(13,1,'memory',0,11.046875);
INSERT INTO "sample" VALUES(14,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(14,1,'memory',0,11.015625);
INSERT INTO "sample" VALUES(15,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(15,1,'memory',0,11.0546875);
INSERT INTO "sample" VALUES(16,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(16,1,'memory',0,10.99609375);
INSERT INTO "sample" VALUES(17,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(17,1,'memory',0,11.0234375);
INSERT INTO "sample" VALUES(18,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(18,1,'memory',0,11.0234375);
INSERT INTO "sample" VALUES(19,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(19,1,'memory',0,10.98046875);
INSERT INTO "sample" VALUES(20,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(20,1,'memory',0,10.96875);
INSERT INTO "sample" VALUES(21,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(21,1,'memory',0,10.96484375);
INSERT INTO "sample" VALUES(22,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(22,1,'memory',0,10.97265625);
INSERT INTO "sample" VALUES(23,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(23,1,'memory',0,10.98046875);
INSERT INTO "sample" VALUES(24,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(24,1,'memory',0,11.1015625);
INSERT INTO "sample" VALUES(25,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(25,1,'memory',0,11.03125);
INSERT INTO "sample" VALUES(26,0,'latency',0,13.0);
INSERT INTO "sample" VALUES(26,1,'memory',0,10.9765625);
INSERT INTO "sample" VALUES(27,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(27,1,'memory',0,10.96484375);
INSERT INTO "sample" VALUES(28,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(28,1,'memory',0,10.96875);
INSERT INTO "sample" VALUES(29,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(29,1,'memory',0,10.96484375);
INSERT INTO "sample" VALUES(30,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(30,1,'memory',0,10.96484375);
INSERT INTO "sample" VALUES(31,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(31,1,'memory',0,11.015625);
INSERT INTO "sample" VALUES(32,0,'latency',0,13.0);
INSERT INTO "sample" VALUES(32,1,'memory',0,10.94921875);
INSERT INTO "sample" VALUES(33,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(33,1,'memory',0,10.96875);
INSERT INTO "sample" VALUES(34,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(34,1,'memory',0,10.96484375);
INSERT INTO "sample" VALUES(35,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(35,1,'memory',0,10.98828125);
INSERT INTO "sample" VALUES(36,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(36,1,'memory',0,10.9765625);
INSERT INTO "sample" VALUES(37,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(37,1,'memory',0,10.96875);
INSERT INTO "sample" VALUES(38,0,'latency',0,13.0);
INSERT INTO "sample" VALUES(38,1,'memory',0,11.0390625);
INSERT INTO "sample" VALUES(39,0,'latency',0,15.0);
INSERT INTO "sample" VALUES(39,1,'memory',0,11.05078125);
INSERT INTO "sample" VALUES(40,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(40,1,'memory',0,10.95703125);
INSERT INTO "sample" VALUES(41,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(41,1,'memory',0,10.96875);
INSERT INTO "sample" VALUES(42,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(42,1,'memory',0,10.96875);
INSERT INTO "sample" VALUES(43,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(43,1,'memory',0,10.96484375);
INSERT INTO "sample" VALUES(44,0,'latency',0,13.0);
INSERT INTO "sample" VALUES(44,1,'memory',0,10.95703125);
INSERT INTO "sample" VALUES(45,0,'latency',0,15.0);
INSERT INTO "sample" VALUES(45,1,'memory',0,10.97265625);
INSERT INTO "sample" VALUES(46,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(46,1,'memory',0,11.0234375);
INSERT INTO "sample" VALUES(47,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(47,1,'memory',0,11.046875);
INSERT INTO "sample" VALUES(48,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(48,1,'memory',0,11.05859375);
INSERT INTO "sample" VALUES(49,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(49,1,'memory',0,11.0234375);
INSERT INTO "sample" VALUES(50,0,'latency',0,13.0);
INSERT INTO "sample" VALUES(50,1,'memory',0,10.96875);
INSERT INTO "sample" VALUES(51,0,'latency',0,15.0);
INSERT INTO "sample" VALUES(51,1,'memory',0,10.96875);
INSERT INTO "sample" VALUES(52,0,'memory',0,11.03125);
INSERT INTO "sample" VALUES(53,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(53,1,'memory',0,11.0234375);
INSERT INTO "sample" VALUES(54,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(54,1,'memory',0,10.9453125);
INSERT INTO "sample" VALUES(55,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(55,1,'memory',0,11.03125);
INSERT INTO "sample" VALUES(56,0,'latency',0,13.0);
INSERT INTO "sample" VALUES(56,1,'memory',0,10.9609375);
INSERT INTO "sample" VALUES(57,0,'latency',0,15.0);
INSERT INTO "sample" VALUES(57,1,'memory',0,10.95703125);
INSERT INTO "sample" VALUES(58,0,'memory',0,11.0078125);
INSERT INTO "sample" VALUES(59,0,'latency',0,12.0);
INSERT INTO "sample" VALUES(59,1,'memory',0,10.96875);
INSERT INTO "sample" VALUES(60,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(60,1,'memory',0,11.08984375);
INSERT INTO "sample" VALUES(61,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(61,1,'memory',0,11.0234375);
INSERT INTO "sample" VALUES(62,0,'latency',0,13.0);
INSERT INTO "sample" VALUES(62,1,'memory',0,10.96875);
INSERT INTO "sample" VALUES(63,0,'latency',0,15.0);
INSERT INTO "sample" VALUES(63,1,'memory',0,10.96875);
INSERT INTO "sample" VALUES(64,0,'memory',0,10.96875);
INSERT INTO "sample" VALUES(65,0,'latency',0,12.0);
INSERT INTO "sample" VALUES(65,1,'memory',0,11.05859375);
INSERT INTO "sample" VALUES(66,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(66,1,'memory',0,10.97265625);
INSERT INTO "sample" VALUES(67,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(67,1,'memory',0,10.9765625);
INSERT INTO "sample" VALUES(68,0,'latency',0,13.0);
INSERT INTO "sample" VALUES(68,1,'memory',0,11.0546875);
INSERT INTO "sample" VALUES(69,0,'latency',0,15.0);
INSERT INTO "sample" VALUES(69,1,'memory',0,11.0078125);
INSERT INTO "sample" VALUES(70,0,'memory',0,10.97265625);
INSERT INTO "sample" VALUES(71,0,'latency',0,12.0);
INSERT INTO "sample" VALUES(71,1,'memory',0,11.0234375);
INSERT INTO "sample" VALUES(72,0,'latency',0,14.0);
INSERT INTO "sample" VALUES(72,1,'memory',0,11.05859375);
INSERT INTO "sample" VALUES(73,0,'latency',0,10.0);
INSERT INTO "sample" VALUES(73,1,'memory',0,11.05078125);
INSERT INTO "sample" VALUES(74,0,'latency',0,13.0);
INSERT INTO "sample" VALUES(74,1,'memory',0,11.046875);
INSERT INTO "sample" VALUES(75,0,'latency',0,15.0);
INSERT INTO "sample" VALUES(75,1,'memory',0,11.02734375);
INSERT INTO "sample" VALUES(76,0,'memory',0,10.98046875);
INSERT INTO "sample" VALUES(77,0,'latency',0,12.0);
INSERT INTO "sample" VALUES(77,1,'memory',0,10.98046875);
INSERT INTO "sample" VALUES(78,0,'latency',0,14.0);
INSERT INTO "sample" VALUES(78,1,'memory',0,10.96875);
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
INSERT INTO "series" VALUES(7,2,7,'latency','ms','lower');
CREATE TABLE testbed (
	id INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	fingerprint TEXT NOT NULL, 
	PRIMARY KEY (id), 
	CONSTRAINT uq_testbed UNIQUE (name, fingerprint)
);
INSERT INTO "testbed" VALUES(1,'box','AMD EPYC');
INSERT INTO "testbed" VALUES(2,'pool','');
CREATE TABLE trial (
	id INTEGER NOT NULL, 
	run_id INTEGER NOT NULL, 
	bench_case_id INTEGER NOT NULL, 
	status TEXT NOT NULL, 
	reason TEXT NOT NULL, 
	log TEXT NOT NULL, 
	details TEXT NOT NULL, 
	duration_s DOUBLE NOT NULL, 
	PRIMARY KEY (id), 
	CONSTRAINT fk_trial_run_id FOREIGN KEY(run_id) REFERENCES run (id), 
	CONSTRAINT fk_trial_bench_case_id FOREIGN KEY(bench_case_id) REFERENCES bench_case (id)
);
INSERT INTO "trial" VALUES(1,1,1,'ok','','/home/team/logs/2026-03-01/f40ba239f0f9-1/toy_steady.1.log','{"memory_source": "rss"}',1.85771493999936865293e-01);
INSERT INTO "trial" VALUES(2,1,2,'ok','','/home/team/logs/2026-03-01/f40ba239f0f9-1/toy_accepted.1.log','{"memory_source": "rss"}',1.65754656999979488318e-01);
INSERT INTO "trial" VALUES(3,1,3,'ok','','/home/team/logs/2026-03-01/f40ba239f0f9-1/toy_bisected.1.log','{"memory_source": "rss"}',2.40436714999987088958e-01);
INSERT INTO "trial" VALUES(4,1,4,'ok','','/home/team/logs/2026-03-01/f40ba239f0f9-1/toy_failing.1.log','{"memory_source": "rss"}',0.0955591890000278);
INSERT INTO "trial" VALUES(5,1,5,'ok','','/home/team/logs/2026-03-01/f40ba239f0f9-1/toy_open.1.log','{"memory_source": "rss"}',1.82045810999966306553e-01);
INSERT INTO "trial" VALUES(6,1,6,'ok','','/home/team/logs/2026-03-01/f40ba239f0f9-1/toy_late.1.log','{"memory_source": "rss"}',2.42029364000018176739e-01);
INSERT INTO "trial" VALUES(7,2,1,'ok','','/home/team/logs/2026-03-02/3dd0c999db6e-2/toy_steady.1.log','{"memory_source": "rss"}',2.98684571000080723024e-01);
INSERT INTO "trial" VALUES(8,2,2,'ok','','/home/team/logs/2026-03-02/3dd0c999db6e-2/toy_accepted.1.log','{"memory_source": "rss"}',3.15265859999954045633e-01);
INSERT INTO "trial" VALUES(9,2,3,'ok','','/home/team/logs/2026-03-02/3dd0c999db6e-2/toy_bisected.1.log','{"memory_source": "rss"}',1.95850197999902775336e-01);
INSERT INTO "trial" VALUES(10,2,4,'ok','','/home/team/logs/2026-03-02/3dd0c999db6e-2/toy_failing.1.log','{"memory_source": "rss"}',2.37341396000033455493e-01);
INSERT INTO "trial" VALUES(11,2,5,'ok','','/home/team/logs/2026-03-02/3dd0c999db6e-2/toy_open.1.log','{"memory_source": "rss"}',1.42070627999942189489e-01);
INSERT INTO "trial" VALUES(12,2,6,'ok','','/home/team/logs/2026-03-02/3dd0c999db6e-2/toy_late.1.log','{"memory_source": "rss"}',4.127231609999171269e-01);
INSERT INTO "trial" VALUES(13,3,1,'ok','','/home/team/logs/2026-03-03/39a231e787ed-3/toy_steady.1.log','{"memory_source": "rss"}',3.38672728000005918147e-01);
INSERT INTO "trial" VALUES(14,3,2,'ok','','/home/team/logs/2026-03-03/39a231e787ed-3/toy_accepted.1.log','{"memory_source": "rss"}',2.47305195999956595187e-01);
INSERT INTO "trial" VALUES(15,3,3,'ok','','/home/team/logs/2026-03-03/39a231e787ed-3/toy_bisected.1.log','{"memory_source": "rss"}',2.82734175999962644709e-01);
INSERT INTO "trial" VALUES(16,3,4,'ok','','/home/team/logs/2026-03-03/39a231e787ed-3/toy_failing.1.log','{"memory_source": "rss"}',3.15894348999904650554e-01);
INSERT INTO "trial" VALUES(17,3,5,'ok','','/home/team/logs/2026-03-03/39a231e787ed-3/toy_open.1.log','{"memory_source": "rss"}',2.54148599000018293736e-01);
INSERT INTO "trial" VALUES(18,3,6,'ok','','/home/team/logs/2026-03-03/39a231e787ed-3/toy_late.1.log','{"memory_source": "rss"}',2.53135487999998076702e-01);
INSERT INTO "trial" VALUES(19,4,1,'ok','','/home/team/logs/2026-03-04/6b6873dc9c83-4/toy_steady.1.log','{"memory_source": "rss"}',2.85061615000017809506e-01);
INSERT INTO "trial" VALUES(20,4,2,'ok','','/home/team/logs/2026-03-04/6b6873dc9c83-4/toy_accepted.1.log','{"memory_source": "rss"}',3.08602533999987826973e-01);
INSERT INTO "trial" VALUES(21,4,3,'ok','','/home/team/logs/2026-03-04/6b6873dc9c83-4/toy_bisected.1.log','{"memory_source": "rss"}',2.21055912999986503564e-01);
INSERT INTO "trial" VALUES(22,4,4,'ok','','/home/team/logs/2026-03-04/6b6873dc9c83-4/toy_failing.1.log','{"memory_source": "rss"}',2.36295744000017293728e-01);
INSERT INTO "trial" VALUES(23,4,5,'ok','','/home/team/logs/2026-03-04/6b6873dc9c83-4/toy_open.1.log','{"memory_source": "rss"}',3.03644670000039695878e-01);
INSERT INTO "trial" VALUES(24,4,6,'ok','','/home/team/logs/2026-03-04/6b6873dc9c83-4/toy_late.1.log','{"memory_source": "rss"}',2.35053862999961893365e-01);
INSERT INTO "trial" VALUES(25,5,1,'ok','','/home/team/logs/2026-03-05/b4cc6f0275e2-5/toy_steady.1.log','{"memory_source": "rss"}',2.67966762000014568911e-01);
INSERT INTO "trial" VALUES(26,5,2,'ok','','/home/team/logs/2026-03-05/b4cc6f0275e2-5/toy_accepted.1.log','{"memory_source": "rss"}',3.421025949999147997e-01);
INSERT INTO "trial" VALUES(27,5,3,'ok','','/home/team/logs/2026-03-05/b4cc6f0275e2-5/toy_bisected.1.log','{"memory_source": "rss"}',1.27917907999972157995e-01);
INSERT INTO "trial" VALUES(28,5,4,'ok','','/home/team/logs/2026-03-05/b4cc6f0275e2-5/toy_failing.1.log','{"memory_source": "rss"}',2.59907236000003649678e-01);
INSERT INTO "trial" VALUES(29,5,5,'ok','','/home/team/logs/2026-03-05/b4cc6f0275e2-5/toy_open.1.log','{"memory_source": "rss"}',0.25032589500006);
INSERT INTO "trial" VALUES(30,5,6,'ok','','/home/team/logs/2026-03-05/b4cc6f0275e2-5/toy_late.1.log','{"memory_source": "rss"}',2.36867737000011402415e-01);
INSERT INTO "trial" VALUES(31,6,1,'ok','','/home/team/logs/2026-03-06/cdcb6274c59c-6/toy_steady.1.log','{"memory_source": "rss"}',1.3710619100004350912e-01);
INSERT INTO "trial" VALUES(32,6,2,'ok','','/home/team/logs/2026-03-06/cdcb6274c59c-6/toy_accepted.1.log','{"memory_source": "rss"}',1.63645158999997875071e-01);
INSERT INTO "trial" VALUES(33,6,3,'ok','','/home/team/logs/2026-03-06/cdcb6274c59c-6/toy_bisected.1.log','{"memory_source": "rss"}',1.98095632999979898158e-01);
INSERT INTO "trial" VALUES(34,6,4,'ok','','/home/team/logs/2026-03-06/cdcb6274c59c-6/toy_failing.1.log','{"memory_source": "rss"}',1.86170532000005550798e-01);
INSERT INTO "trial" VALUES(35,6,5,'ok','','/home/team/logs/2026-03-06/cdcb6274c59c-6/toy_open.1.log','{"memory_source": "rss"}',2.04862502000082713493e-01);
INSERT INTO "trial" VALUES(36,6,6,'ok','','/home/team/logs/2026-03-06/cdcb6274c59c-6/toy_late.1.log','{"memory_source": "rss"}',3.07142914999985805479e-01);
INSERT INTO "trial" VALUES(37,7,1,'ok','','/home/team/logs/2026-03-07/6ca88c37ee14-7/toy_steady.1.log','{"memory_source": "rss"}',2.26682091000043328676e-01);
INSERT INTO "trial" VALUES(38,7,2,'ok','','/home/team/logs/2026-03-07/6ca88c37ee14-7/toy_accepted.1.log','{"memory_source": "rss"}',2.43933546999983263958e-01);
INSERT INTO "trial" VALUES(39,7,3,'ok','','/home/team/logs/2026-03-07/6ca88c37ee14-7/toy_bisected.1.log','{"memory_source": "rss"}',2.50493609000045580614e-01);
INSERT INTO "trial" VALUES(40,7,4,'ok','','/home/team/logs/2026-03-07/6ca88c37ee14-7/toy_failing.1.log','{"memory_source": "rss"}',2.62429450000013275712e-01);
INSERT INTO "trial" VALUES(41,7,5,'ok','','/home/team/logs/2026-03-07/6ca88c37ee14-7/toy_open.1.log','{"memory_source": "rss"}',2.60249127999941265443e-01);
INSERT INTO "trial" VALUES(42,7,6,'ok','','/home/team/logs/2026-03-07/6ca88c37ee14-7/toy_late.1.log','{"memory_source": "rss"}',2.68001077000008081085e-01);
INSERT INTO "trial" VALUES(43,8,1,'ok','','/home/team/logs/2026-03-08/735ab55ae0d0-8/toy_steady.1.log','{"memory_source": "rss"}',1.50384561999999277759e-01);
INSERT INTO "trial" VALUES(44,8,2,'ok','','/home/team/logs/2026-03-08/735ab55ae0d0-8/toy_accepted.1.log','{"memory_source": "rss"}',2.74484534000066560111e-01);
INSERT INTO "trial" VALUES(45,8,3,'ok','','/home/team/logs/2026-03-08/735ab55ae0d0-8/toy_bisected.1.log','{"memory_source": "rss"}',3.26930019999963406007e-01);
INSERT INTO "trial" VALUES(46,8,4,'ok','','/home/team/logs/2026-03-08/735ab55ae0d0-8/toy_failing.1.log','{"memory_source": "rss"}',3.01881320000006780901e-01);
INSERT INTO "trial" VALUES(47,8,5,'ok','','/home/team/logs/2026-03-08/735ab55ae0d0-8/toy_open.1.log','{"memory_source": "rss"}',0.29230369600009);
INSERT INTO "trial" VALUES(48,8,6,'ok','','/home/team/logs/2026-03-08/735ab55ae0d0-8/toy_late.1.log','{"memory_source": "rss"}',2.79858829999966474133e-01);
INSERT INTO "trial" VALUES(49,9,1,'ok','','/home/team/logs/2026-03-09/84118c9fecb6-9/toy_steady.1.log','{"memory_source": "rss"}',2.22559284999988449271e-01);
INSERT INTO "trial" VALUES(50,9,2,'ok','','/home/team/logs/2026-03-09/84118c9fecb6-9/toy_accepted.1.log','{"memory_source": "rss"}',2.57633680000026288325e-01);
INSERT INTO "trial" VALUES(51,9,3,'ok','','/home/team/logs/2026-03-09/84118c9fecb6-9/toy_bisected.1.log','{"memory_source": "rss"}',2.73457457000063186569e-01);
INSERT INTO "trial" VALUES(52,9,4,'failed','exit code 1: AssertionError: it broke','/home/team/logs/2026-03-09/84118c9fecb6-9/toy_failing.1.log','{"memory_source": "rss", "log_tail": "Traceback (most recent call last):\n  File \"/home/team/cache/checkouts/84118c9fecb6/work.py\", line 11, in <module>\n    assert level, \"it broke\"\nAssertionError: it broke"}',3.06888968999942335358e-01);
INSERT INTO "trial" VALUES(53,9,5,'ok','','/home/team/logs/2026-03-09/84118c9fecb6-9/toy_open.1.log','{"memory_source": "rss"}',2.13509751000060532533e-01);
INSERT INTO "trial" VALUES(54,9,6,'ok','','/home/team/logs/2026-03-09/84118c9fecb6-9/toy_late.1.log','{"memory_source": "rss"}',2.13421204000042052939e-01);
INSERT INTO "trial" VALUES(55,10,1,'ok','','/home/team/logs/2026-03-10/d9fc2cbda4b7-10/toy_steady.1.log','{"memory_source": "rss"}',2.71063394000066182343e-01);
INSERT INTO "trial" VALUES(56,10,2,'ok','','/home/team/logs/2026-03-10/d9fc2cbda4b7-10/toy_accepted.1.log','{"memory_source": "rss"}',2.7344404100006158842e-01);
INSERT INTO "trial" VALUES(57,10,3,'ok','','/home/team/logs/2026-03-10/d9fc2cbda4b7-10/toy_bisected.1.log','{"memory_source": "rss"}',1.19217680000019754515e-01);
INSERT INTO "trial" VALUES(58,10,4,'failed','exit code 1: AssertionError: it broke','/home/team/logs/2026-03-10/d9fc2cbda4b7-10/toy_failing.1.log','{"memory_source": "rss", "log_tail": "Traceback (most recent call last):\n  File \"/home/team/cache/checkouts/d9fc2cbda4b7/work.py\", line 11, in <module>\n    assert level, \"it broke\"\nAssertionError: it broke"}',1.1997652399998059991e-01);
INSERT INTO "trial" VALUES(59,10,5,'ok','','/home/team/logs/2026-03-10/d9fc2cbda4b7-10/toy_open.1.log','{"memory_source": "rss"}',1.48219117999929039797e-01);
INSERT INTO "trial" VALUES(60,10,6,'ok','','/home/team/logs/2026-03-10/d9fc2cbda4b7-10/toy_late.1.log','{"memory_source": "rss"}',1.51797182999985125206e-01);
INSERT INTO "trial" VALUES(61,11,1,'ok','','/home/team/logs/2026-03-11/c2ebe792784d-11/toy_steady.1.log','{"memory_source": "rss"}',2.23942480999994586454e-01);
INSERT INTO "trial" VALUES(62,11,2,'ok','','/home/team/logs/2026-03-11/c2ebe792784d-11/toy_accepted.1.log','{"memory_source": "rss"}',2.75947229000053084746e-01);
INSERT INTO "trial" VALUES(63,11,3,'ok','','/home/team/logs/2026-03-11/c2ebe792784d-11/toy_bisected.1.log','{"memory_source": "rss"}',1.54807962999939263681e-01);
INSERT INTO "trial" VALUES(64,11,4,'failed','exit code 1: AssertionError: it broke','/home/team/logs/2026-03-11/c2ebe792784d-11/toy_failing.1.log','{"memory_source": "rss", "log_tail": "Traceback (most recent call last):\n  File \"/home/team/cache/checkouts/c2ebe792784d/work.py\", line 11, in <module>\n    assert level, \"it broke\"\nAssertionError: it broke"}',1.65767081000012694858e-01);
INSERT INTO "trial" VALUES(65,11,5,'ok','','/home/team/logs/2026-03-11/c2ebe792784d-11/toy_open.1.log','{"memory_source": "rss"}',1.5013809900005981035e-01);
INSERT INTO "trial" VALUES(66,11,6,'ok','','/home/team/logs/2026-03-11/c2ebe792784d-11/toy_late.1.log','{"memory_source": "rss"}',1.54357968999988770519e-01);
INSERT INTO "trial" VALUES(67,12,1,'ok','','/home/team/logs/2026-03-12/4c117981a13c-12/toy_steady.1.log','{"memory_source": "rss"}',2.35401625999998032057e-01);
INSERT INTO "trial" VALUES(68,12,2,'ok','','/home/team/logs/2026-03-12/4c117981a13c-12/toy_accepted.1.log','{"memory_source": "rss"}',2.05507412999963889888e-01);
INSERT INTO "trial" VALUES(69,12,3,'ok','','/home/team/logs/2026-03-12/4c117981a13c-12/toy_bisected.1.log','{"memory_source": "rss"}',9.99385280000524289789e-02);
INSERT INTO "trial" VALUES(70,12,4,'failed','exit code 1: AssertionError: it broke','/home/team/logs/2026-03-12/4c117981a13c-12/toy_failing.1.log','{"memory_source": "rss", "log_tail": "Traceback (most recent call last):\n  File \"/home/team/cache/checkouts/4c117981a13c/work.py\", line 11, in <module>\n    assert level, \"it broke\"\nAssertionError: it broke"}',1.64063723999902322248e-01);
INSERT INTO "trial" VALUES(71,12,5,'ok','','/home/team/logs/2026-03-12/4c117981a13c-12/toy_open.1.log','{"memory_source": "rss"}',1.89115629000070839538e-01);
INSERT INTO "trial" VALUES(72,12,6,'ok','','/home/team/logs/2026-03-12/4c117981a13c-12/toy_late.1.log','{"memory_source": "rss"}',1.55596882999930130608e-01);
INSERT INTO "trial" VALUES(73,88,1,'ok','','/home/team/logs/2026-03-13/2da397a88ff5-88/toy_steady.1.log','{"memory_source": "rss"}',2.69153197999912663362e-01);
INSERT INTO "trial" VALUES(74,88,2,'ok','','/home/team/logs/2026-03-13/2da397a88ff5-88/toy_accepted.1.log','{"memory_source": "rss"}',2.57784903000015219731e-01);
INSERT INTO "trial" VALUES(75,88,3,'ok','','/home/team/logs/2026-03-13/2da397a88ff5-88/toy_bisected.1.log','{"memory_source": "rss"}',2.62392740999985107919e-01);
INSERT INTO "trial" VALUES(76,88,4,'failed','exit code 1: AssertionError: it broke','/home/team/logs/2026-03-13/2da397a88ff5-88/toy_failing.1.log','{"memory_source": "rss", "log_tail": "Traceback (most recent call last):\n  File \"/home/team/cache/checkouts/2da397a88ff5/work.py\", line 11, in <module>\n    assert level, \"it broke\"\nAssertionError: it broke"}',2.38466738999932204023e-01);
INSERT INTO "trial" VALUES(77,88,5,'ok','','/home/team/logs/2026-03-13/2da397a88ff5-88/toy_open.1.log','{"memory_source": "rss"}',0.233179535999966);
INSERT INTO "trial" VALUES(78,88,6,'ok','','/home/team/logs/2026-03-13/2da397a88ff5-88/toy_late.1.log','{"memory_source": "rss"}',2.26058610999984921363e-01);
CREATE INDEX ix_run_revision ON run (revision_id);
CREATE INDEX ix_trial_result ON trial (run_id, bench_case_id);
COMMIT;
