delete from pet where smartid_trashed <> 0;
delete from owner where smartid_trashed <> 0;
alter table owner drop constraint smartid_uk_goh0bpjh2sbmpcrirjti1vm03;
alter table owner add constraint owner_email unique (email);
alter table owner drop column smartid_trashed, smartid_version;
alter table pet drop column smartid_trashed, smartid_version;
drop table smartid_history;
