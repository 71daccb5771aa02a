create table renamed (old_id varchar(512) primary key, new_id varchar(512));
create view renamed_targets as select
  substring(old_id from 1 for position('@' in old_id)) || replace(replace(
    substring(old_id from position('@' in old_id) + 1), '~', '~7E'), '@', '~40') old_id,
  substring(new_id from 1 for position('@' in new_id)) || replace(replace(
    substring(new_id from position('@' in new_id) + 1), '~', '~7E'), '@', '~40') new_id
  from renamed;

-- For each type with a char(n) key
insert into renamed select distinct regexp_replace(entity_id, '(~20)+$', ''), entity_id
  from smartid_history where entity_type = 'port' and entity_id like '%~20';

-- For each type of child, parents first
insert into renamed select c.id, 'remark@' || p.new_id
  from Remark c join renamed p on c.id = 'remark@' || p.old_id;

-- For each type of link, and last for tag links
insert into renamed select l.id,
  'route@' || coalesce(s.new_id, l.smartid_source) || '@' || coalesce(t.new_id, l.smartid_target)
  from Route l left join renamed s on s.old_id = l.smartid_source
  left join renamed_targets t on t.old_id = l.smartid_target
  where s.old_id is not null or t.old_id is not null;
insert into renamed select l.id, 'tagLink@' || s.new_id || '@' || l.smartid_target
  from smartid_tag_link l join renamed s on s.old_id = l.smartid_source;

-- For each type with a char(n) key, as its own rows and versions need no change
delete from renamed where old_id like 'port@%';

-- These were made again under the padded id, so they keep the old one. Note them
select old_id from renamed where new_id in (select entity_id from smartid_history);
delete from renamed where new_id in (select entity_id from smartid_history);

-- For each of those tables, and each column that refers to one, with its foreign key dropped meanwhile
alter table Ship drop constraint ship_remark;
update Remark set id = (select new_id from renamed where old_id = id) where id in (select old_id from renamed);
update Route set id = (select new_id from renamed where old_id = id) where id in (select old_id from renamed);
update smartid_tag_link set id = (select new_id from renamed where old_id = id) where id in (select old_id from renamed);
update Ship set remark_id = (select new_id from renamed where old_id = remark_id) where remark_id in (select old_id from renamed);
alter table Ship add constraint ship_remark foreign key (remark_id) references Remark (id);

-- For each type with a char(n) key, here of 4 characters
update smartid_tag_link set entity_key = rpad(entity_key, 4, ' ') where smartid_source like 'port@%~20';

update smartid_history set entity_id = (select new_id from renamed where old_id = entity_id) where entity_id in (select old_id from renamed);
update smartid_history set trash_root = (select new_id from renamed where old_id = trash_root) where trash_root in (select old_id from renamed);
update smartid_erasures set subject = (select new_id from renamed where old_id = subject) where subject in (select old_id from renamed);

-- For each type that refers to a child or link. Repeat it until it changes no row
update smartid_history h set state = (
  select replace(h.state, '"' || old_id || '"', '"' || new_id || '"') from renamed
  where position('"' || old_id || '"' in h.state) > 0 limit 1)
  where entity_type = 'ship' and exists (select 1 from renamed where position('"' || old_id || '"' in h.state) > 0);

drop view renamed_targets;
drop table renamed;
