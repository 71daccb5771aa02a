CREATE TABLE public.port ( smartid_trashed bigint DEFAULT 0 NOT NULL, smartid_version bigint DEFAULT 0 NOT NULL, code character(4) NOT NULL
);
CREATE TABLE public.remark ( smartid_trashed bigint DEFAULT 0 NOT NULL, smartid_version bigint DEFAULT 0 NOT NULL, id character varying(512) NOT NULL COLLATE pg_catalog."C", note character varying(255)
);
CREATE TABLE public.route ( smartid_trashed bigint DEFAULT 0 NOT NULL, smartid_version bigint DEFAULT 0 NOT NULL, id character varying(512) NOT NULL COLLATE pg_catalog."C", smartid_source character varying(512) GENERATED ALWAYS AS (regexp_replace((id)::text, '^[^@]*@|@[^@]*@[^@]*$'::text, ''::text, 'g'::text)) STORED COLLATE pg_catalog."C", smartid_target character varying(512) GENERATED ALWAYS AS ("substring"((id)::text, '[^@]*@[^@]*$'::text)) STORED COLLATE pg_catalog."C"
);
CREATE TABLE public.ship ( id bigint NOT NULL, smartid_trashed bigint DEFAULT 0 NOT NULL, smartid_version bigint DEFAULT 0 NOT NULL, remark_id character varying(512) COLLATE pg_catalog."C"
);
CREATE TABLE public.smartid_erasures ( changed_at timestamp(6) with time zone NOT NULL, kind character varying(16) NOT NULL COLLATE pg_catalog."C", change_id character varying(32) NOT NULL COLLATE pg_catalog."C", subject character varying(512) NOT NULL COLLATE pg_catalog."C", actor character varying(255), field_names text NOT NULL, reason character varying(2000), tenant character varying(255) NOT NULL
);
CREATE TABLE public.smartid_history ( changed_at timestamp(6) with time zone NOT NULL, trash_mark bigint, version_number bigint NOT NULL, kind character varying(16) NOT NULL COLLATE pg_catalog."C", status character varying(16) NOT NULL COLLATE pg_catalog."C", change_id character varying(32) NOT NULL COLLATE pg_catalog."C", entity_type character varying(63) NOT NULL COLLATE pg_catalog."C", entity_id character varying(512) NOT NULL COLLATE pg_catalog."C", trash_root character varying(512) COLLATE pg_catalog."C", actor character varying(255), reason character varying(2000), state text NOT NULL, tenant character varying(255) NOT NULL
);
CREATE TABLE public.smartid_tag ( smartid_trashed bigint DEFAULT 0 NOT NULL, smartid_version bigint DEFAULT 0 NOT NULL, color character varying(20), id character varying(512) NOT NULL COLLATE pg_catalog."C", description character varying(2000), name character varying(1000) NOT NULL
);
CREATE TABLE public.smartid_tag_link ( smartid_trashed bigint DEFAULT 0 NOT NULL, smartid_version bigint DEFAULT 0 NOT NULL, id character varying(512) NOT NULL COLLATE pg_catalog."C", smartid_source character varying(512) GENERATED ALWAYS AS (regexp_replace((id)::text, '^[^@]*@|@[^@]*@[^@]*$'::text, ''::text, 'g'::text)) STORED COLLATE pg_catalog."C", smartid_target character varying(512) GENERATED ALWAYS AS ("substring"((id)::text, '[^@]*@[^@]*$'::text)) STORED COLLATE pg_catalog."C", tag_id character varying(512) NOT NULL COLLATE pg_catalog."C", entity_key character varying(512) NOT NULL, link_data text NOT NULL
);
INSERT INTO public.port VALUES
(0, 1, 'OSL '),
(0, 1, 'Å B '),
(0, 1, 'TRD '),
(0, 1, 'LONG');
INSERT INTO public.remark VALUES
(0, 1, 'remark@port@OSL', 'first'),
(0, 1, 'remark@port@TRD', 'first'),
(3164539895937622704, 2, 'remark@port@~C3~85~20B', 'first');
INSERT INTO public.route VALUES
(0, 1, 'route@port@OSL@port@~7EC3~7E85~7E20B', DEFAULT, DEFAULT),
(0, 1, 'route@port@OSL@remark@port~40OSL', DEFAULT, DEFAULT),
(0, 1, 'route@port@OSL@port@LONG', DEFAULT, DEFAULT),
(0, 1, 'route@port@LONG@port@OSL', DEFAULT, DEFAULT);
INSERT INTO public.ship VALUES
(1, 0, 1, 'remark@port@OSL');
INSERT INTO public.smartid_history VALUES
('2026-03-01 12:00:00.001+00', NULL, 1, 'created', 'live', '00064bf535af13e870fe98adf2ab5cec', 'remark', 'remark@port@OSL', NULL, NULL, NULL, '{"note":"first"}', ''),
('2026-03-01 12:00:00.001+00', NULL, 1, 'created', 'live', '00064bf535af13e870fe98adf2ab5cec', 'remark', 'remark@port@~C3~85~20B', NULL, NULL, NULL, '{"note":"first"}', ''),
('2026-03-01 12:00:00.001+00', NULL, 1, 'created', 'live', '00064bf535af13e870fe98adf2ab5cec', 'remark', 'remark@port@TRD', NULL, NULL, NULL, '{"note":"first"}', ''),
('2026-03-01 12:00:00.001+00', NULL, 1, 'created', 'live', '00064bf535af13e870fe98adf2ab5cec', 'tag', 'tag@big', NULL, NULL, NULL, '{"color":null,"description":null,"name":"big"}', ''),
('2026-03-01 12:00:00.001+00', NULL, 1, 'created', 'live', '00064bf535af13e870fe98adf2ab5cec', 'tagLink', 'tagLink@port@OSL@tag@big', NULL, NULL, NULL, '{"data":"{}","tag":"tag@big"}', ''),
('2026-03-01 12:00:00.001+00', NULL, 1, 'created', 'live', '00064bf535af13e870fe98adf2ab5cec', 'tagLink', 'tagLink@port@~C3~85~20B@tag@big', NULL, NULL, NULL, '{"data":"{}","tag":"tag@big"}', ''),
('2026-03-01 12:00:00.001+00', NULL, 1, 'created', 'live', '00064bf535af13e870fe98adf2ab5cec', 'tagLink', 'tagLink@port@TRD@tag@big', NULL, NULL, NULL, '{"data":"{}","tag":"tag@big"}', ''),
('2026-03-01 12:00:00.001+00', NULL, 1, 'created', 'live', '00064bf535af13e870fe98adf2ab5cec', 'tagLink', 'tagLink@remark@port@OSL@tag@big', NULL, NULL, NULL, '{"data":"{}","tag":"tag@big"}', ''),
('2026-03-01 12:00:00.001+00', NULL, 1, 'created', 'live', '00064bf535af13e870fe98adf2ab5cec', 'route', 'route@port@OSL@port@~7EC3~7E85~7E20B', NULL, NULL, NULL, '{}', ''),
('2026-03-01 12:00:00.001+00', NULL, 1, 'created', 'live', '00064bf535af13e870fe98adf2ab5cec', 'route', 'route@port@OSL@remark@port~40OSL', NULL, NULL, NULL, '{}', ''),
('2026-03-01 12:00:00.001+00', NULL, 1, 'created', 'live', '00064bf535af13e870fe98adf2ab5cec', 'route', 'route@port@OSL@port@LONG', NULL, NULL, NULL, '{}', ''),
('2026-03-01 12:00:00.001+00', NULL, 1, 'created', 'live', '00064bf535af13e870fe98adf2ab5cec', 'route', 'route@port@LONG@port@OSL', NULL, NULL, NULL, '{}', ''),
('2026-03-01 12:00:00.001+00', NULL, 1, 'created', 'live', '00064bf535af13e870fe98adf2ab5cec', 'ship', 'ship@1', NULL, NULL, NULL, '{"remark":"remark@port@OSL"}', ''),
('2026-03-01 12:00:00.001+00', NULL, 1, 'changed', 'live', '00064bf535af13e870fe98adf2ab5cec', 'port', 'port@OSL~20', NULL, NULL, NULL, '{}', ''),
('2026-03-01 12:00:00.001+00', NULL, 1, 'changed', 'live', '00064bf535af13e870fe98adf2ab5cec', 'port', 'port@~C3~85~20B~20', NULL, NULL, NULL, '{}', ''),
('2026-03-01 12:00:00.001+00', NULL, 1, 'changed', 'live', '00064bf535af13e870fe98adf2ab5cec', 'port', 'port@TRD~20', NULL, NULL, NULL, '{}', ''),
('2026-03-01 12:00:00.001+00', NULL, 1, 'created', 'live', '00064bf535af13e870fe98adf2ab5cec', 'port', 'port@LONG', NULL, NULL, NULL, '{}', ''),
('2026-03-01 12:00:00.002+00', 3164539895937622704, 2, 'changed', 'trashed', '00064bf535af17d07b57dcffa97b70cb', 'remark', 'remark@port@~C3~85~20B', 'remark@port@~C3~85~20B', NULL, NULL, '{"note":"first"}', ''),
('2026-03-01 12:00:00.004+00', NULL, 1, 'created', 'live', '00064bf535af1fa01b6d1de986a992e4', 'tagLink', 'tagLink@port@TRD~20@tag@big', NULL, NULL, NULL, '{"data":"{}","tag":"tag@big"}', '');
INSERT INTO public.smartid_tag VALUES
(0, 1, NULL, 'tag@big', NULL, 'big');
INSERT INTO public.smartid_tag_link VALUES
(0, 1, 'tagLink@port@OSL@tag@big', DEFAULT, DEFAULT, 'tag@big', 'OSL', '{}'),
(0, 1, 'tagLink@port@~C3~85~20B@tag@big', DEFAULT, DEFAULT, 'tag@big', 'Å B', '{}'),
(0, 1, 'tagLink@port@TRD@tag@big', DEFAULT, DEFAULT, 'tag@big', 'TRD', '{}'),
(0, 1, 'tagLink@remark@port@OSL@tag@big', DEFAULT, DEFAULT, 'tag@big', 'OSL', '{}'),
(0, 1, 'tagLink@port@TRD~20@tag@big', DEFAULT, DEFAULT, 'tag@big', 'TRD ', '{}');
ALTER TABLE ONLY public.port ADD CONSTRAINT port_pkey PRIMARY KEY (code);
ALTER TABLE ONLY public.remark ADD CONSTRAINT remark_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.route ADD CONSTRAINT route_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.ship ADD CONSTRAINT ship_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.smartid_erasures ADD CONSTRAINT smartid_erasures_pkey PRIMARY KEY (subject, change_id);
ALTER TABLE ONLY public.smartid_history ADD CONSTRAINT smartid_history_pkey PRIMARY KEY (entity_id, tenant, version_number);
ALTER TABLE ONLY public.smartid_tag_link ADD CONSTRAINT smartid_tag_link_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.smartid_tag ADD CONSTRAINT smartid_tag_pkey PRIMARY KEY (id);
CREATE INDEX smartid_erasures_time ON public.smartid_erasures USING btree (kind, changed_at);
CREATE INDEX smartid_history_actor ON public.smartid_history USING btree (actor, changed_at) WHERE (actor IS NOT NULL);
CREATE INDEX smartid_history_mark ON public.smartid_history USING btree (trash_mark, changed_at) WHERE (trash_mark IS NOT NULL);
CREATE INDEX smartid_history_time ON public.smartid_history USING btree (changed_at);
CREATE INDEX smartid_history_type ON public.smartid_history USING btree (entity_type, status, changed_at);
CREATE INDEX smartid_source_95u8t5huu69pi95msdakrtul3 ON public.smartid_tag_link USING btree (smartid_source, smartid_target);
CREATE INDEX smartid_source_i6nu2j18rukfqs5yb6muueeep ON public.route USING btree (smartid_source, smartid_target);
CREATE INDEX smartid_target_95u8t5huu69pi95msdakrtul3 ON public.smartid_tag_link USING btree (smartid_target, smartid_source);
CREATE INDEX smartid_target_i6nu2j18rukfqs5yb6muueeep ON public.route USING btree (smartid_target, smartid_source);
ALTER TABLE ONLY public.ship ADD CONSTRAINT ship_remark FOREIGN KEY (remark_id) REFERENCES public.remark(id);
ALTER TABLE ONLY public.smartid_tag_link ADD CONSTRAINT smartid_tag_link_tag FOREIGN KEY (tag_id) REFERENCES public.smartid_tag(id);
