CREATE TABLE public.claim ( smartid_trashed bigint DEFAULT 0 NOT NULL, smartid_version bigint DEFAULT 0 NOT NULL, id character varying(512) NOT NULL COLLATE pg_catalog."C", label character varying(255), reference character varying(255), tenant character varying(255) NOT NULL
);
CREATE TABLE public.contract ( id bigint NOT NULL, smartid_trashed bigint DEFAULT 0 NOT NULL, smartid_version bigint DEFAULT 0 NOT NULL, label character varying(255), tenant character varying(255) NOT NULL
);
CREATE TABLE public.smartid_erasures ( changed_at timestamp(6) with time zone NOT NULL, kind character varying(16) NOT NULL COLLATE pg_catalog."C", change_id character varying(32) NOT NULL COLLATE pg_catalog."C", subject character varying(512) NOT NULL COLLATE pg_catalog."C", actor character varying(255), field_names text NOT NULL, reason character varying(2000), tenant character varying(255) NOT NULL
);
CREATE TABLE public.smartid_history ( changed_at timestamp(6) with time zone NOT NULL, trash_mark bigint, version_number bigint NOT NULL, kind character varying(16) NOT NULL COLLATE pg_catalog."C", status character varying(16) NOT NULL COLLATE pg_catalog."C", change_id character varying(32) NOT NULL COLLATE pg_catalog."C", entity_type character varying(63) NOT NULL COLLATE pg_catalog."C", entity_id character varying(512) NOT NULL COLLATE pg_catalog."C", trash_root character varying(512) COLLATE pg_catalog."C", actor character varying(255), reason character varying(2000), state text NOT NULL, tenant character varying(255) NOT NULL
);
CREATE TABLE public.smartid_once ( derived_key character varying(128) NOT NULL COLLATE pg_catalog."C", first_call text NOT NULL
);
CREATE TABLE public.smartid_tag ( smartid_trashed bigint DEFAULT 0 NOT NULL, smartid_version bigint DEFAULT 0 NOT NULL, color character varying(20), id character varying(512) NOT NULL COLLATE pg_catalog."C", description character varying(2000), name character varying(1000) NOT NULL, tenant character varying(255) NOT NULL
);
CREATE TABLE public.smartid_tag_link ( smartid_trashed bigint DEFAULT 0 NOT NULL, smartid_version bigint DEFAULT 0 NOT NULL, id character varying(512) NOT NULL COLLATE pg_catalog."C", smartid_source character varying(512) GENERATED ALWAYS AS (regexp_replace((id)::text, '^[^@]*@|@[^@]*@[^@]*$'::text, ''::text, 'g'::text)) STORED COLLATE pg_catalog."C", smartid_target character varying(512) GENERATED ALWAYS AS ("substring"((id)::text, '[^@]*@[^@]*$'::text)) STORED COLLATE pg_catalog."C", tag_id character varying(512) NOT NULL COLLATE pg_catalog."C", entity_key character varying(512) NOT NULL, link_data text NOT NULL, tenant character varying(255) NOT NULL
);
CREATE TABLE public.tariff ( id bigint NOT NULL, smartid_trashed bigint DEFAULT 0 NOT NULL, smartid_version bigint DEFAULT 0 NOT NULL, label character varying(255)
);
INSERT INTO public.claim VALUES
(0, 1, 'claim@7f0a9ffa49350c0e19d90a5df3f13a992bcea50898045f7f979828b9b941d0de', 'first', 'R-1', 'acme'),
(0, 1, 'claim@adcb54bb844a761ec5f391aa0ffbf91dceeec00b4f2e463da8852908ca8e0724', 'first', 'R-1', 'Zoë.b_c');
INSERT INTO public.contract VALUES
(1, 0, 2, 'acme', 'acme'),
(2, 7333105166926713249, 2, 'first', 'acme'),
(4, 0, 2, 'Zoë.b_c', 'Zoë.b_c'),
(5, 2088243153849422627, 2, 'first', 'Zoë.b_c');
INSERT INTO public.smartid_erasures VALUES
('2026-03-01 12:00:00.018+00', 'erased', '00064bf535af5650d9175f6dea2ec8fa', 'contract@3', NULL, '', NULL, 'acme'),
('2026-03-01 12:00:00.038+00', 'erased', '00064bf535afa470e3b2e30960cc1a50', 'contract@6', NULL, '', NULL, 'Zoë.b_c');
INSERT INTO public.smartid_history VALUES
('2026-03-01 12:00:00.001+00', NULL, 1, 'created', 'live', '00064bf535af13e84c1dfc20ff4ae9c1', 'tariff', 'tariff@1', NULL, NULL, NULL, '{"label":"first"}', ''),
('2026-03-01 12:00:00.003+00', NULL, 1, 'created', 'live', '00064bf535af1bb85de301891ee5ef8a', 'contract', 'contract@1', NULL, NULL, NULL, '{"label":"first","tenant":"acme"}', 'acme'),
('2026-03-01 12:00:00.005+00', NULL, 1, 'created', 'live', '00064bf535af2388518ba4882726785b', 'tag', 'tag@acme.urgent', NULL, NULL, NULL, '{"color":null,"description":null,"name":"Urgent","tenant":"acme"}', 'acme'),
('2026-03-01 12:00:00.005+00', NULL, 1, 'created', 'live', '00064bf535af2388518ba4882726785b', 'tagLink', 'tagLink@contract@1@tag@acme.urgent', NULL, NULL, NULL, '{"data":"{}","tag":"tag@acme.urgent","tenant":"acme"}', 'acme'),
('2026-03-01 12:00:00.006+00', NULL, 1, 'created', 'live', '00064bf535af2770c8e5efc5318416cd', 'contract', 'contract@2', NULL, NULL, NULL, '{"label":"first","tenant":"acme"}', 'acme'),
('2026-03-01 12:00:00.008+00', NULL, 1, 'created', 'live', '00064bf535af2f407d1d579d514c73af', 'tagLink', 'tagLink@contract@2@tag@acme.urgent', NULL, NULL, NULL, '{"data":"{}","tag":"tag@acme.urgent","tenant":"acme"}', 'acme'),
('2026-03-01 12:00:00.014+00', NULL, 2, 'changed', 'live', '00064bf535af46b0c917ba118b76fada', 'contract', 'contract@1', NULL, NULL, NULL, '{"label":"acme","tenant":"acme"}', 'acme'),
('2026-03-01 12:00:00.016+00', 7333105166926713249, 2, 'changed', 'trashed', '00064bf535af4e8091a569c4b0be5277', 'contract', 'contract@2', 'contract@2', NULL, NULL, '{"label":"first","tenant":"acme"}', 'acme'),
('2026-03-01 12:00:00.016+00', 7333105166926713249, 2, 'changed', 'trashed', '00064bf535af4e8091a569c4b0be5277', 'tagLink', 'tagLink@contract@2@tag@acme.urgent', 'contract@2', NULL, NULL, '{"data":"{}","tag":"tag@acme.urgent","tenant":"acme"}', 'acme'),
('2026-03-01 12:00:00.019+00', NULL, 1, 'created', 'live', '00064bf535af5a38e0dc34d29a1638bc', 'claim', 'claim@7f0a9ffa49350c0e19d90a5df3f13a992bcea50898045f7f979828b9b941d0de', NULL, NULL, NULL, '{"label":"first","reference":"R-1","tenant":"acme"}', 'acme'),
('2026-03-01 12:00:00.021+00', NULL, 1, 'created', 'live', '00064bf535af6208877f31f458fb3133', 'tagLink', 'tagLink@tariff@1@tag@acme.urgent', NULL, NULL, NULL, '{"data":"{\"for\":\"acme\"}","tag":"tag@acme.urgent","tenant":"acme"}', 'acme'),
('2026-03-01 12:00:00.023+00', NULL, 1, 'created', 'live', '00064bf535af69d8b16ca5cde5861859', 'contract', 'contract@4', NULL, NULL, NULL, '{"label":"first","tenant":"Zoë.b_c"}', 'Zoë.b_c'),
('2026-03-01 12:00:00.025+00', NULL, 1, 'created', 'live', '00064bf535af71a8078fc20095766b58', 'tag', 'tag@Zo~C3~AB_-b__c.urgent', NULL, NULL, NULL, '{"color":null,"description":null,"name":"Urgent","tenant":"Zoë.b_c"}', 'Zoë.b_c'),
('2026-03-01 12:00:00.025+00', NULL, 1, 'created', 'live', '00064bf535af71a8078fc20095766b58', 'tagLink', 'tagLink@contract@4@tag@Zo~7EC3~7EAB_-b__c.urgent', NULL, NULL, NULL, '{"data":"{}","tag":"tag@Zo~C3~AB_-b__c.urgent","tenant":"Zoë.b_c"}', 'Zoë.b_c'),
('2026-03-01 12:00:00.026+00', NULL, 1, 'created', 'live', '00064bf535af759068af0537ad778b3d', 'contract', 'contract@5', NULL, NULL, NULL, '{"label":"first","tenant":"Zoë.b_c"}', 'Zoë.b_c'),
('2026-03-01 12:00:00.028+00', NULL, 1, 'created', 'live', '00064bf535af7d604b78c0872e0fa2e5', 'tagLink', 'tagLink@contract@5@tag@Zo~7EC3~7EAB_-b__c.urgent', NULL, NULL, NULL, '{"data":"{}","tag":"tag@Zo~C3~AB_-b__c.urgent","tenant":"Zoë.b_c"}', 'Zoë.b_c'),
('2026-03-01 12:00:00.034+00', NULL, 2, 'changed', 'live', '00064bf535af94d0818d481e4b7e27d7', 'contract', 'contract@4', NULL, NULL, NULL, '{"label":"Zoë.b_c","tenant":"Zoë.b_c"}', 'Zoë.b_c'),
('2026-03-01 12:00:00.036+00', 2088243153849422627, 2, 'changed', 'trashed', '00064bf535af9ca0024710ba73377673', 'contract', 'contract@5', 'contract@5', NULL, NULL, '{"label":"first","tenant":"Zoë.b_c"}', 'Zoë.b_c'),
('2026-03-01 12:00:00.036+00', 2088243153849422627, 2, 'changed', 'trashed', '00064bf535af9ca0024710ba73377673', 'tagLink', 'tagLink@contract@5@tag@Zo~7EC3~7EAB_-b__c.urgent', 'contract@5', NULL, NULL, '{"data":"{}","tag":"tag@Zo~C3~AB_-b__c.urgent","tenant":"Zoë.b_c"}', 'Zoë.b_c'),
('2026-03-01 12:00:00.039+00', NULL, 1, 'created', 'live', '00064bf535afa858e0aec0a20ba529f1', 'claim', 'claim@adcb54bb844a761ec5f391aa0ffbf91dceeec00b4f2e463da8852908ca8e0724', NULL, NULL, NULL, '{"label":"first","reference":"R-1","tenant":"Zoë.b_c"}', 'Zoë.b_c'),
('2026-03-01 12:00:00.041+00', NULL, 1, 'created', 'live', '00064bf535afb028ec1e5a70084b8d7b', 'tagLink', 'tagLink@tariff@1@tag@Zo~7EC3~7EAB_-b__c.urgent', NULL, NULL, NULL, '{"data":"{\"for\":\"Zoë.b_c\"}","tag":"tag@Zo~C3~AB_-b__c.urgent","tenant":"Zoë.b_c"}', 'Zoë.b_c');
INSERT INTO public.smartid_once VALUES
('claim@7f0a9ffa49350c0e19d90a5df3f13a992bcea50898045f7f979828b9b941d0de', '{"label":["6f413e8caec5fadc27c4a88e825257a1"]}'),
('claim@adcb54bb844a761ec5f391aa0ffbf91dceeec00b4f2e463da8852908ca8e0724', '{"label":["9bf0319ad7accc6785c3f63f3fee4bf6"]}');
INSERT INTO public.smartid_tag VALUES
(0, 1, NULL, 'tag@acme.urgent', NULL, 'Urgent', 'acme'),
(0, 1, NULL, 'tag@Zo~C3~AB_-b__c.urgent', NULL, 'Urgent', 'Zoë.b_c');
INSERT INTO public.smartid_tag_link VALUES
(0, 1, 'tagLink@contract@1@tag@acme.urgent', DEFAULT, DEFAULT, 'tag@acme.urgent', '1', '{}', 'acme'),
(7333105166926713249, 2, 'tagLink@contract@2@tag@acme.urgent', DEFAULT, DEFAULT, 'tag@acme.urgent', '2', '{}', 'acme'),
(0, 1, 'tagLink@tariff@1@tag@acme.urgent', DEFAULT, DEFAULT, 'tag@acme.urgent', '1', '{"for":"acme"}', 'acme'),
(0, 1, 'tagLink@contract@4@tag@Zo~7EC3~7EAB_-b__c.urgent', DEFAULT, DEFAULT, 'tag@Zo~C3~AB_-b__c.urgent', '4', '{}', 'Zoë.b_c'),
(2088243153849422627, 2, 'tagLink@contract@5@tag@Zo~7EC3~7EAB_-b__c.urgent', DEFAULT, DEFAULT, 'tag@Zo~C3~AB_-b__c.urgent', '5', '{}', 'Zoë.b_c'),
(0, 1, 'tagLink@tariff@1@tag@Zo~7EC3~7EAB_-b__c.urgent', DEFAULT, DEFAULT, 'tag@Zo~C3~AB_-b__c.urgent', '1', '{"for":"Zoë.b_c"}', 'Zoë.b_c');
INSERT INTO public.tariff VALUES
(1, 0, 1, 'first');
ALTER TABLE ONLY public.claim ADD CONSTRAINT claim_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.contract ADD CONSTRAINT contract_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.smartid_erasures ADD CONSTRAINT smartid_erasures_pkey PRIMARY KEY (subject, change_id);
ALTER TABLE ONLY public.smartid_history ADD CONSTRAINT smartid_history_pkey PRIMARY KEY (entity_id, tenant, version_number);
ALTER TABLE ONLY public.smartid_once ADD CONSTRAINT smartid_once_pkey PRIMARY KEY (derived_key);
ALTER TABLE ONLY public.smartid_tag_link ADD CONSTRAINT smartid_tag_link_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.smartid_tag ADD CONSTRAINT smartid_tag_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.tariff ADD CONSTRAINT tariff_pkey PRIMARY KEY (id);
CREATE INDEX smartid_erasures_time ON public.smartid_erasures USING btree (kind, changed_at);
CREATE INDEX smartid_history_actor ON public.smartid_history USING btree (actor, changed_at) WHERE (actor IS NOT NULL);
CREATE INDEX smartid_history_mark ON public.smartid_history USING btree (trash_mark, changed_at) WHERE (trash_mark IS NOT NULL);
CREATE INDEX smartid_history_time ON public.smartid_history USING btree (changed_at);
CREATE INDEX smartid_history_type ON public.smartid_history USING btree (entity_type, status, changed_at);
CREATE INDEX smartid_source_95u8t5huu69pi95msdakrtul3 ON public.smartid_tag_link USING btree (smartid_source, smartid_target);
CREATE INDEX smartid_target_95u8t5huu69pi95msdakrtul3 ON public.smartid_tag_link USING btree (smartid_target, smartid_source);
ALTER TABLE ONLY public.smartid_tag_link ADD CONSTRAINT smartid_tag_link_tag FOREIGN KEY (tag_id) REFERENCES public.smartid_tag(id);
