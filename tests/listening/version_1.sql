PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE answers (
    listener TEXT NOT NULL REFERENCES listeners ON DELETE CASCADE,
    position INTEGER NOT NULL,
    answer TEXT NOT NULL,
    PRIMARY KEY (listener, position)
);
INSERT INTO "answers" VALUES('185d7c9a-ff13-4d72-b477-b4ea7e392f57',0,'{"scores":[35,100],"choice":null,"played":[true,true,true],"milliseconds":5,"comment":""}');
INSERT INTO "answers" VALUES('185d7c9a-ff13-4d72-b477-b4ea7e392f57',1,'{"scores":[35,100],"choice":null,"played":[true,true,true],"milliseconds":5,"comment":""}');
CREATE TABLE listeners (
    uuid TEXT PRIMARY KEY,
    test TEXT NOT NULL REFERENCES tests ON DELETE CASCADE,
    token TEXT NOT NULL,
    pseudonym TEXT NOT NULL,
    trials TEXT NOT NULL,
    UNIQUE (test, token),
    UNIQUE (test, pseudonym)
);
INSERT INTO "listeners" VALUES('185d7c9a-ff13-4d72-b477-b4ea7e392f57','fz4vufjv','token','script','[{"excerpt":0,"sounds":["reference","system","reference"]},{"excerpt":0,"sounds":["reference","system","reference"]}]');
CREATE TABLE stimuli (
    test TEXT NOT NULL REFERENCES tests ON DELETE CASCADE,
    excerpt INTEGER NOT NULL,
    name TEXT NOT NULL,
    flac BLOB NOT NULL,
    PRIMARY KEY (test, excerpt, name)
);
INSERT INTO "stimuli" VALUES('fz4vufjv',0,'reference',X'664C6143000000221000100000000C00000E01F4017000001F40C30C3F99EEBE77A50CBD1EF6EF15A34B84000028200000007265666572656E6365206C6962464C414320312E342E3320323032333036323300000000FFF8C40C005000000000CA33FFF8740C010F3FD800000000F170');
INSERT INTO "stimuli" VALUES('fz4vufjv',0,'system',X'664C6143000000221000100000000C00000E01F4017000001F40C30C3F99EEBE77A50CBD1EF6EF15A34B84000028200000007265666572656E6365206C6962464C414320312E342E3320323032333036323300000000FFF8C40C005000000000CA33FFF8740C010F3FD800000000F170');
CREATE TABLE tests (
    code TEXT PRIMARY KEY,
    design TEXT NOT NULL,
    created TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP,
    open INTEGER NOT NULL DEFAULT 1
);
INSERT INTO "tests" VALUES('fz4vufjv','{"title":"Format 1","kind":"quality","excerpts":[{"name":"silence","sample_rate":8000,"n_samples":8000,"stimuli":["reference","system"],"sdr":{"system":3.5}}],"pairs":[],"repeats":1,"loudness":-23.0,"notes":[],"ready_made":false}','2027-01-02 16:00:16',1);
COMMIT;
