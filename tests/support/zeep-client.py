"""Drives the HPC Basic Profile with zeep, a SOAP client that knows only the standard's WSDL.

Usage: zeep-client.py SCHEMA_FOLDER URL USER PASSWORD
Prints what it saw as JSON. Leaves reply-*.xml in the current folder, and schema.xsd to check them against.
"""

import json
import os
import sys
import time
from pathlib import Path

import requests
import urllib3
import zeep
from lxml import etree
from zeep.wsse.username import UsernameToken

folder, url, user, password = Path(sys.argv[1]), *sys.argv[2:]
BES = "http://schemas.ggf.org/bes/2006/08/bes-factory"
APP = "http://schemas.ggf.org/jsdl/2006/07/jsdl-hpcpa"
SOAP = "http://schemas.xmlsoap.org/soap/envelope/"
XSD = "http://www.w3.org/2001/XMLSchema"

# The schemas import each other by web addresses, and import SOAP's without using it.
Path("soap.xsd").write_text(f'<schema xmlns="{XSD}" targetNamespace="{SOAP}"/>')
imports = {
    SOAP: Path("soap.xsd").resolve(),
    "http://www.w3.org/2002/ws/addr/ns/ws-addr": folder / "ws-addr.xsd",
    "http://schemas.ggf.org/jsdl/2005/11/jsdl": folder / "jsdl.xsd",
}


class LocalSchemas(zeep.Transport):
    def load(self, location):
        return Path(imports.get(location, location)).read_bytes()


class KeepReplies(zeep.Plugin):
    count = 0

    def ingress(self, envelope, http_headers, operation):
        for element in envelope.xpath("//s:Body/b:* | //detail/b:*", namespaces={"s": SOAP, "b": BES}):
            self.count += 1
            Path(f"reply-{self.count}.xml").write_bytes(etree.tostring(element))
        return envelope, http_headers


def write_schema():
    factory = etree.parse(str(folder / "bes-factory.xsd"))
    for element in factory.iter(f"{{{XSD}}}import"):
        element.set("schemaLocation", str(imports[element.get("schemaLocation")]))
    factory.write("bes-factory.xsd")
    messages = etree.parse(str(folder / "bes-factory.wsdl")).find(f".//{{{XSD}}}schema")
    messages.insert(0, etree.Element(f"{{{XSD}}}import", namespace="http://www.w3.org/2005/08/addressing"))
    Path("schema.xsd").write_bytes(etree.tostring(messages))


def connect(secret):
    # The head is the test's own, on loopback, with the certificate that it made for itself.
    urllib3.disable_warnings()
    session = requests.Session()
    session.verify = session.trust_env = False
    client = zeep.Client(
        str(folder / "bes-factory.wsdl"),
        transport=LocalSchemas(session=session),
        wsse=UsernameToken(user, secret),
        plugins=[replies],
    )
    return client.create_service(f"{{{BES}}}BESFactoryBinding", url)


def create(service, words, **description):
    application = etree.Element(f"{{{APP}}}HPCProfileApplication")
    parts = [("Executable", words[0]), *(("Argument", word) for word in words[1:]), ("WorkingDirectory", os.getcwd())]
    for name, text in parts:
        etree.SubElement(application, f"{{{APP}}}{name}").text = text
    description["Application"] = {"_value_1": [application]}
    return service.CreateActivity({"JobDefinition": {"JobDescription": description}}).ActivityIdentifier


def states(*activities):
    return [each.ActivityStatus.state for each in service.GetActivityStatuses(list(activities)).Response]


def fault_of(call):
    try:
        call()
    except zeep.exceptions.Fault as fault:
        return etree.QName(fault.detail[0]).localname


write_schema()
replies = KeepReplies()
service = connect(password)
two_cores = {"TotalCPUCount": {"Exact": [{"_value_1": 2}]}}
brief = create(service, ["printf", "[%s]", "a b", "$HOME", ""], JobIdentification={"JobName": "Brief"}, Resources=two_cores)
failing = create(service, ["false"])
long = create(service, ["sleep", "600"])
while states(brief, failing, long) != ["Finished", "Failed", "Running"]:
    time.sleep(0.05)

factory = service.GetFactoryAttributesDocument().FactoryResourceAttributesDocument
unknown = {"Address": {"_value_1": "urn:elsewhere"}}
described, _ = service.GetActivityDocuments([brief, unknown]).Response
description = described.JobDefinition.JobDescription
staging = [{"FileName": "in", "CreationFlag": "overwrite", "Source": {"URI": "urn:in"}}]
seen = {
    "active": factory.TotalNumberOfActivities,
    "listedStates": states(*factory.ActivityReference),
    "nodes": [[node.ResourceName, node.CPUCount] for node in factory.ContainedResource],
    "name": description.JobIdentification.JobName,
    "words": [element.text or "" for element in description.Application._value_1[0]][:-1],
    "cancelled": [each.Cancelled for each in service.TerminateActivities([long, brief, unknown]).Response],
    "finalStates": states(brief, failing, long),
    "faults": [
        fault_of(lambda: create(service, ["true"], DataStaging=staging)),
        fault_of(lambda: create(service, [""])),
        fault_of(lambda: create(connect("not the password"), ["true"])),
    ],
}
print(json.dumps(seen))
