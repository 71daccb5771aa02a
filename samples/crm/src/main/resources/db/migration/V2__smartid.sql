-- The library's own tables. A new field in an entity never alters them.

create table smartid_history (
  entity_id varchar(512) collate "C" not null,
  tenant varchar(255) not null,
  version_number bigint not null,
  change_id varchar(32) collate "C" not null,
  changed_at timestamp(6) with time zone not null,
  trash_mark bigint,
  kind varchar(16) collate "C" not null,
  status varchar(16) collate "C" not null,
  entity_type varchar(63) collate "C" not null,
  trash_root varchar(512) collate "C",
  actor varchar(255),
  reason varchar(2000),
  state text not null,
  primary key (entity_id, tenant, version_number)
);
create index smartid_history_type on smartid_history (entity_type, status, changed_at);
create index smartid_history_time on smartid_history (changed_at);
create index smartid_history_actor on smartid_history (actor, changed_at) where actor is not null;
create index smartid_history_mark on smartid_history (trash_mark, changed_at) where trash_mark is not null;

create table smartid_erasures (
  subject varchar(512) collate "C" not null,
  change_id varchar(32) collate "C" not null,
  changed_at timestamp(6) with time zone not null,
  kind varchar(16) collate "C" not null,
  actor varchar(255),
  field_names text not null,
  reason varchar(2000),
  tenant varchar(255) not null,
  primary key (subject, change_id)
);
create index smartid_erasures_time on smartid_erasures (kind, changed_at);

create table smartid_tag (
  id varchar(512) collate "C" not null,
  color varchar(20),
  description varchar(2000),
  name varchar(1000) not null,
  smartid_trashed bigint default 0 not null,
  smartid_version bigint default 0 not null,
  primary key (id)
);

create table smartid_tag_link (
  id varchar(512) collate "C" not null,
  tag_id varchar(512) collate "C" not null,
  entity_key varchar(512) not null,
  link_data text not null,
  smartid_trashed bigint default 0 not null,
  smartid_version bigint default 0 not null,
  smartid_source varchar(512) collate "C"
    generated always as (regexp_replace(id, '^[^@]*@|@[^@]*@[^@]*$', '', 'g')) stored,
  smartid_target varchar(512) collate "C"
    generated always as (substring(id from '[^@]*@[^@]*$')) stored,
  primary key (id)
);
create index smartid_source_95u8t5huu69pi95msdakrtul3 on smartid_tag_link (smartid_source, smartid_target);
create index smartid_target_95u8t5huu69pi95msdakrtul3 on smartid_tag_link (smartid_target, smartid_source);
alter table smartid_tag_link add constraint smartid_tag_link_tag foreign key (tag_id) references smartid_tag;

create table smartid_once (
  derived_key varchar(128) collate "C" not null,
  first_call text not null,
  primary key (derived_key)
);
