-- What missingDdl() returns for a database of SmartId 0.1.0. With smartid.schema.upgrade=true,
-- start-up then rewrites the versions, and drops the old columns and smartid_upgrade.

alter table smartid_history rename column change_id to old_change_id;
alter table smartid_history alter column status set default '';
alter table smartid_history alter column kind set default '';
alter table smartid_history alter column old_change_id set default '';
drop index smartid_history_type;
drop index smartid_history_time;
drop index smartid_history_actor;
drop index smartid_history_mark;
alter table smartid_history add column change_number bigint default 0 not null;
alter table smartid_history add column block_number integer default 0 not null;
alter table smartid_history add column action smallint default 0 not null;

create table smartid_upgrade (item varchar(40) not null, content text not null, primary key (item));
insert into smartid_upgrade (item, content)
  select 'position', 'finished' from (select 1 as n) one_row where not exists (select 1 from smartid_history);
insert into smartid_upgrade (item, content)
  select 'position', 'times' from (select 1 as n) one_row where exists (select 1 from smartid_history);

create index smartid_history_type on smartid_history (entity_type, changed_at, block_number);
create index smartid_history_time on smartid_history (changed_at, block_number);
create index smartid_history_actor on smartid_history (actor, changed_at, block_number) where actor is not null;

create table smartid_history_parts (
  entity_id varchar(512) collate "C" not null,
  tenant varchar(255) not null,
  field_path varchar(255) not null,
  item bigint not null,
  piece integer not null,
  since_version bigint not null,
  until_version bigint not null,
  content text not null,
  primary key (entity_id, tenant, field_path, until_version, item, piece)
);

create table smartid_trash (
  entity_id varchar(512) collate "C" not null,
  tenant varchar(255) not null,
  entity_type varchar(63) collate "C" not null,
  entity_class varchar(255),
  trash_mark bigint not null,
  trash_root varchar(512) collate "C" not null,
  by_cascade smallint not null,
  changed_at timestamp(6) with time zone not null,
  change_number bigint not null,
  actor varchar(255),
  reason varchar(2000),
  primary key (entity_id, tenant)
);
create index smartid_trash_type on smartid_trash (entity_type, tenant, by_cascade, changed_at, entity_id);
create index smartid_trash_mark on smartid_trash (trash_mark);

create table smartid_types (
  entity_type varchar(63) collate "C" not null,
  complete_from timestamp(6) with time zone not null,
  primary key (entity_type)
);

create table smartid_change_attributes (
  changed_at timestamp(6) with time zone not null,
  change_number bigint not null,
  attribute_name varchar(100) not null,
  attribute_value varchar(500) not null,
  tenant varchar(255) not null,
  primary key (changed_at, change_number, attribute_name, attribute_value)
);
create index smartid_change_attributes_value on smartid_change_attributes (attribute_name, attribute_value, changed_at);
