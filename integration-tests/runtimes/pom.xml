<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.sparklance</groupId>
    <artifactId>spark-lance-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>spark-lance-runtimes</artifactId>
  <packaging>pom</packaging>
  <description>
    Programs that the integration tests start. Maven resolves one class path per module, so each
    program is a module, which copies its jars to target/${runtime.name}/jars under this directory.
  </description>

  <modules>
    <module>spark-3.5</module>
    <module>spark-4.0</module>
    <module>spark-4.1</module>
    <module>spark-4.2</module>
    <module>spark-4.3</module>
    <module>formats</module>
    <module>clouds</module>
    <module>s3proxy</module>
  </modules>

  <properties>
    <maven.install.skip>true</maven.install.skip>
  </properties>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-dependency-plugin</artifactId>
          <version>3.11.0</version>
          <executions>
            <execution>
              <goals>
                <goal>copy-dependencies</goal>
              </goals>
              <configuration>
                <includeScope>runtime</includeScope>
                <prependGroupId>true</prependGroupId>
                <outputDirectory>${project.basedir}/../target/${runtime.name}/jars</outputDirectory>
              </configuration>
            </execution>
          </executions>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>
</project>
